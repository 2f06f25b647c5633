// The methods paragraph, from methods.py.

function methodsView() {
  const { paragraph, cautions, references } = DATA.methods;
  const text = h("p.prose", {}, paragraph);
  const copy = h("button", { "aria-live": "polite" }, "Copy with references");
  copy.onclick = () =>
    navigator.clipboard.writeText([paragraph, ...references].join("\n\n")).then(
      () => fill(copy, "Copied"),
      () => {
        getSelection().selectAllChildren(text);
        fill(copy, "The browser refused. The paragraph is selected instead.");
      },
    );
  return [
    h("h1", {}, "Methods"),
    note("Written from this model’s settings, to paste into a paper."),
    text,
    navigator.clipboard && h("div.controls", {}, copy),
    section(
      "Before you quote a figure",
      h(
        "ul.prose",
        {},
        cautions.map((line) => h("li", {}, line)),
      ),
    ),
    section(
      "References",
      references.map((line) => h("p.prose", {}, line)),
    ),
  ];
}
