// The bar at the top, and the choice of a view by the address.

function methodsView() {
  const { paragraph, cautions, references } = DATA.methods;
  const text = h("p.prose", {}, paragraph);
  const copy = h("button", {}, "Copy with references");
  copy.onclick = () =>
    navigator.clipboard.writeText([paragraph, ...references].join("\n\n")).then(
      () => fill(copy, "Copied"),
      () => getSelection().selectAllChildren(text),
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

const views = new Map([
  ["overview", overview],
  ["topics", topicsView],
  ...(DATA.groups ? [["groups", groupsView]] : []),
  ["methods", methodsView],
]);
const tabs = new Map(
  [...views.keys()].map((name) => [
    name,
    h("a", { href: `#${name}` }, name[0].toUpperCase() + name.slice(1)),
  ]),
);
const main = h("main");
const announcer = h("div.unseen", { "aria-live": "polite" });
const field = h("input", {
  type: "search",
  placeholder: "Search by word  ( / )",
  "aria-label": "Search topics by word",
});
const scrolled = new Map();
let address = null;

async function show() {
  scrolled.set(address, scrollY);
  const first = address === null;
  const wanted = (address = location.hash);
  const asked = new URLSearchParams(wanted.slice(1));
  const query = asked.get("search") ?? "";
  const topic = byId[/^#topic-(\d+)$/.exec(wanted)?.[1]];
  const name =
    topic || query ? "topics" : views.has(wanted.slice(1)) ? wanted.slice(1) : "overview";
  const content = await (topic ? topicView(topic) : query ? searchView(query) : views.get(name)());
  if (wanted !== address) return;

  fill(main, !topic && /^#topic-/.test(wanted) && note("This model has no such topic."), content);
  tooltip.hidden = true;
  for (const [other, tab] of tabs) tab.setAttribute("aria-current", other === name && "page");
  const heading = main.querySelector("h1");
  document.title = name === "overview" ? DATA.title : `${heading.textContent} · ${DATA.title}`;
  scrollTo(0, name === "topics" && !topic ? (scrolled.get(wanted) ?? 0) : 0);
  if (document.activeElement === field) return fill(announcer, heading.textContent);
  field.value = query;
  heading.tabIndex = -1;
  if (!first) heading.focus({ preventScroll: true });
}

field.addEventListener("input", () => {
  const query = field.value.trim();
  const target = query ? `#${new URLSearchParams({ search: query })}` : "#topics";
  // One entry in the history for a search, not one for each letter.
  if (location.hash.startsWith("#search=")) location.replace(target);
  else location.hash = target;
});
field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  main.querySelector("table a")?.focus();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === field || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  field.select();
  field.focus();
});
addEventListener("hashchange", show);
history.scrollRestoration = "manual";

const bar = h(
  "div.column",
  {},
  h("span.brand", {}, "topicdrift"),
  h("nav", {}, [...tabs.values()]),
  field,
);
document.body.append(h("header", {}, bar), main, announcer);
await show();
