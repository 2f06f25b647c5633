// Controls that choose what a chart or a list shows. Each calls `onchange` with the new choice.

// A row of buttons, one of them pressed. `options` are [name, value] pairs.
function toggle(label, options, onchange) {
  const buttons = options.map(([name, value], at) => {
    const onclick = () => {
      buttons.forEach((button, other) => button.setAttribute("aria-pressed", other === at));
      onchange(value);
    };
    return h("button", { "aria-pressed": at === 0, onclick }, name);
  });
  return options.length > 1 && h("div.set", { role: "group", "aria-label": label }, buttons);
}

function menu(label, options, chosen, onchange) {
  const select = h(
    "select",
    { onchange: () => onchange(options[select.selectedIndex][1]) },
    options.map(([name]) => h("option", {}, name)),
  );
  select.selectedIndex = Math.max(
    0,
    options.findIndex(([, value]) => value === chosen),
  );
  return h("label.set", {}, label, select);
}

// Pages through a list. `current()` gives the items in view, and `turnTo(items)` changes the list.
function pager(nouns, items, size, onchange) {
  let start = 0;
  const place = h("span", { "aria-live": "polite" });
  const button = (text, name, step) => {
    const onclick = () => {
      if (start + step < 0 || start + step >= items.length) return;
      start += step;
      refresh();
      onchange();
    };
    return h("button", { onclick, "aria-label": `${name} ${nouns.toLowerCase()}` }, text);
  };
  const [back, on] = [button("‹", "Previous", -size), button("›", "Next", size)];
  const element = h("div.set", {}, back, on, place);
  function refresh() {
    const end = Math.min(start + size, items.length);
    fill(place, `${nouns} ${start + 1}–${end} of ${items.length}`);
    back.setAttribute("aria-disabled", start === 0);
    on.setAttribute("aria-disabled", end === items.length);
    element.hidden = items.length <= size;
  }
  element.current = () => items.slice(start, start + size);
  element.turnTo = (others) => {
    [items, start] = [others, 0];
    refresh();
    onchange();
  };
  refresh();
  return element;
}

// Chosen groups as chips that remove themselves, and a menu that adds one.
function groupPicker(names, chosen, onchange) {
  const chips = h("span.set");
  const select = h("select", { "aria-label": "Group to add" });
  const sorted = [...names].sort((a, b) => a.localeCompare(b, undefined, { numeric: true }));
  const free = () => sorted.filter((name) => !chosen.includes(name));
  const add = h(
    "button",
    { onclick: () => free().length && choose(free()[select.selectedIndex]) },
    "Add",
  );
  function choose(name) {
    chosen = chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name];
    refresh();
    onchange(chosen);
    add.focus();
  }
  function refresh() {
    const chip = (name) =>
      h("button.chip", { onclick: () => choose(name), "aria-label": `Remove ${name}` }, name, " ×");
    fill(chips, chosen.map(chip));
    fill(
      select,
      free().map((name) => h("option", {}, name)),
    );
    select.hidden = !free().length;
    add.setAttribute("aria-disabled", !free().length);
  }
  refresh();
  return names.length > 2 && [chips, h("span.set", {}, select, add)];
}

const narrow = () => innerWidth < 640;
