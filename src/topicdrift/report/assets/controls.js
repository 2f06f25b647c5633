// Controls that choose what a chart or a list shows. Each keeps its choice in the address under
// `key`, has it as `chosen`, and calls `onchange` with a new one.

// The first click of a double click may put another control under the pointer.
let firstClicked = null;
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2) firstClicked = event.target;
    else if (event.target !== firstClicked && event.target.closest("a, button, th, .plot.link")) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

// A row of buttons, one of them pressed. `options` are [name, value] pairs.
function toggle(key, label, options, onchange) {
  const ids = options.map(([name]) => slug(name.replace(/\(.*/, "")));
  const element = h("div.set", { role: "group", "aria-label": label });
  function press(at) {
    buttons.forEach((button, other) => button.setAttribute("aria-pressed", other === at));
    element.chosen = options[at][1];
  }
  const buttons = options.map(([name], at) => {
    const onclick = () => {
      press(at);
      remember(key, ...(at ? [ids[at]] : []));
      onchange(element.chosen);
    };
    return h("button", { onclick }, name);
  });
  press(Math.max(0, ids.indexOf(asked().get(key))));
  element.hidden = options.length < 2;
  return fill(element, buttons);
}

// `options` are [name, value] pairs, and `usual` is the value to start with.
function menu(key, label, options, usual, onchange) {
  const select = h(
    "select",
    {},
    options.map(([name]) => h("option", {}, name)),
  );
  const element = h("label.set", {}, h("span", {}, label), select);
  const wanted = asked().get(key);
  const named = options.findIndex(([name]) => name === wanted);
  select.selectedIndex = named >= 0 ? named : options.findIndex(([, value]) => value === usual);
  element.chosen = options[select.selectedIndex][1];
  // Says of each option whether it `has(value)` anything to show.
  element.markEmpty = (has) =>
    options.forEach(([name, value], at) => {
      select.options[at].label = has(value) ? name : `${name} (none)`;
    });
  select.onchange = () => {
    const [name, value] = options[select.selectedIndex];
    remember(key, ...(value === usual ? [] : [name]));
    onchange((element.chosen = value));
  };
  return element;
}

// Which of a list's items are in view, or "" if all are.
const placeOf = (nouns, start, length, total) =>
  length < total ? `${nouns} ${whole(start + 1)}–${whole(start + length)} of ${whole(total)}` : "";

// Lists that are about to be built again from other rows start at their first.
function firstPages(holder) {
  for (const pages of holder.querySelectorAll("[data-pager]")) remember(pages.dataset.pager);
}

// Pages through a list. `current()` gives the items in view, and `turnTo(items)` changes the list.
function pager(key, nouns, items, size, onchange) {
  const wanted = Number.parseInt(asked().get(key)) - 1;
  let start = wanted > 0 && wanted < items.length ? wanted - (wanted % size) : 0;
  const place = h("span", { "aria-live": "polite" });
  function turn(to) {
    start = to;
    remember(key, ...(start ? [start + 1] : []));
    refresh();
    onchange();
  }
  const button = (text, name, step) => {
    const onclick = () => start + step >= 0 && start + step < items.length && turn(start + step);
    return h("button", { onclick, "aria-label": `${name} ${nouns.toLowerCase()}` }, text);
  };
  const [back, on] = [button("‹", "Previous", -size), button("›", "Next", size)];
  const element = h("div.set", { "data-pager": key }, back, on, place);
  function refresh() {
    const end = Math.min(start + size, items.length);
    fill(place, `${nouns} ${whole(start + 1)}–${whole(end)} of ${whole(items.length)}`);
    back.setAttribute("aria-disabled", start === 0);
    on.setAttribute("aria-disabled", end === items.length);
    element.hidden = items.length <= size;
  }
  element.current = () => items.slice(start, start + size);
  element.place = () => placeOf(nouns.toLowerCase(), start, element.current().length, items.length);
  element.turnTo = (others) => {
    items = others;
    turn(0);
  };
  refresh();
  return element;
}

// A name as its words, whatever stands between them: "Notre Dame" is NotreDame and notre_dame.
const nameKey = (name) => folded(name).replace(/[\s_'".,-]+/g, "") || name;

// Those of `names` that have all the typed words: the very name first, then those that begin so.
function namesLike(names, typed, keys = names.map(nameKey)) {
  const text = nameKey(typed.trim());
  const words = typed.split(/[\s,]+/).filter(Boolean).map(nameKey);
  const has = (key) => words.every((word) => key.includes(word));
  const found = words.length ? keys.flatMap((key, at) => (has(key) ? at : [])) : [];
  const fit = (at) => (names[at] === typed) + (keys[at] === text) + keys[at].startsWith(text);
  return largest(found, fit).map((at) => names[at]);
}

// A field in which one of many `names` is typed, with suggestions. It keeps nothing itself.
// Part of a name only offers choices. `lacking(typed)` may say why a name is not among them.
const OFFERED = 6;
let nameFields = 0;
function nameField(label, action, names, onchoose, lacking = () => null) {
  const suggestions = h("datalist", { id: `names-${nameFields++}` });
  const input = h("input", { list: suggestions.id, autocomplete: "off", spellcheck: false });
  const status = h("span.caveat.set", { role: "status" });
  let keys = null;
  const like = () => namesLike(names, input.value, (keys ??= names.map(nameKey)));
  const suggest = () => {
    const some = (input.value.trim() ? like() : names).slice(0, 200);
    fill(
      suggestions,
      some.map((value) => h("option", { value })),
    );
    fill(status);
  };
  const choose = (name) => {
    if (status.contains(document.activeElement)) input.focus({ preventScroll: true });
    input.value = "";
    fill(status);
    onchoose(name);
  };
  const submit = (event) => {
    event.preventDefault();
    const [typed, found] = [input.value.trim(), like()];
    const same = found.filter((name) => nameKey(name) === nameKey(typed));
    if (found[0] === typed || same.length === 1) return choose(found[0]);
    const offer = (name) =>
      h("button", { type: "button", onclick: () => choose(name) }, h("bdi", {}, name));
    const choices = found.length > 0 && [
      "Did you mean",
      found.slice(0, OFFERED).map(offer),
      found.length > OFFERED && `or one of ${whole(found.length - OFFERED)} more`,
    ];
    fill(status, typed && (lacking(typed) || choices || "There is no such name."));
  };
  input.onfocus = input.oninput = suggest;
  const field = h("label.set", {}, h("span", {}, label), input);
  return h("form.set", { onsubmit: submit }, field, h("button", {}, action), suggestions, status);
}

// Chosen groups as chips that remove themselves, and a field that adds one.
function groupPicker(key, names, usual, onchange, lacking) {
  const chips = h("span.set");
  const add = (name) => choose([...element.chosen, name]);
  const field = nameField("Group to add", "Add", names, add, lacking);
  const element = h("div.set.picker", {}, field, chips);
  function refresh(some) {
    element.chosen = [...new Set(some)].filter((name) => names.includes(name));
    const chip = (name, at) => {
      const onclick = () => {
        choose(element.chosen.filter((other) => other !== name));
        const next = chips.children[at] ?? chips.lastChild ?? field.querySelector("button");
        next.focus({ preventScroll: true });
      };
      return h(
        "button.chip",
        { onclick, "aria-label": `Remove ${name}` },
        h("bdi", {}, name),
        " ×",
      );
    };
    fill(chips, element.chosen.map(chip));
  }
  function choose(some) {
    refresh(some);
    remember(key, ...(element.chosen.length ? element.chosen : [""]));
    onchange(element.chosen);
  }
  refresh(asked().has(key) ? asked().getAll(key) : usual);
  element.hidden = names.length <= 2 && element.chosen.length === names.length;
  return element;
}

const narrow = () => innerWidth < 640;
