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
  select.onchange = () => {
    const [name, value] = options[select.selectedIndex];
    remember(key, ...(value === usual ? [] : [name]));
    onchange((element.chosen = value));
  };
  return element;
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
  const element = h("div.set", {}, back, on, place);
  function refresh() {
    const end = Math.min(start + size, items.length);
    fill(place, `${nouns} ${whole(start + 1)}–${whole(end)} of ${whole(items.length)}`);
    back.setAttribute("aria-disabled", start === 0);
    on.setAttribute("aria-disabled", end === items.length);
    element.hidden = items.length <= size;
  }
  element.current = () => items.slice(start, start + size);
  element.turnTo = (others) => {
    items = others;
    turn(0);
  };
  refresh();
  return element;
}

// Those of `names` that have the typed text: the very name first, and then those that begin so.
function namesLike(names, typed, keys = names.map(folded)) {
  const text = folded(typed.trim());
  const found = text ? names.flatMap((name, at) => (keys[at].includes(text) ? at : [])) : [];
  const fit = (at) => (names[at] === typed) + (keys[at] === text) + keys[at].startsWith(text);
  return largest(found, fit).map((at) => names[at]);
}

// A field in which one of many `names` is typed, with suggestions. It keeps nothing itself.
let nameFields = 0;
function nameField(label, action, names, onchoose) {
  const suggestions = h("datalist", { id: `names-${nameFields++}` });
  const input = h("input", { list: suggestions.id, autocomplete: "off", spellcheck: false });
  const status = h("span.caveat", { role: "status" });
  let keys = null;
  const like = () => namesLike(names, input.value, (keys ??= names.map(folded)));
  const suggest = () => {
    const some = (input.value.trim() ? like() : names).slice(0, 200);
    fill(
      suggestions,
      some.map((value) => h("option", { value })),
    );
    fill(status);
  };
  const submit = (event) => {
    event.preventDefault();
    const [name] = like();
    if (name === undefined) return fill(status, input.value.trim() && "There is no such name.");
    input.value = "";
    onchoose(name);
  };
  input.onfocus = input.oninput = suggest;
  const field = h("label.set", {}, h("span", {}, label), input);
  return h("form.set", { onsubmit: submit }, field, h("button", {}, action), suggestions, status);
}

// Chosen groups as chips that remove themselves, and a field that adds one.
function groupPicker(key, names, usual, onchange) {
  const chips = h("span.set");
  const field = nameField("Group to add", "Add", names, (name) =>
    choose([...element.chosen, name]),
  );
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
