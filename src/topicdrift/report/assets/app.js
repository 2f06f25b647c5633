// The bar at the top, and the choice of a view by the address.

const views = new Map([
  ["overview", overview],
  ...(stories.length ? [["stories", storiesView]] : []),
  ["topics", topicsView],
  ...(DATA.timed ? [["changes", changesView]] : []),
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
  placeholder: `Search ${DATA.groups ? "words or groups" : "by word"}  ( / )`,
  "aria-label": `Search topics by word${DATA.groups ? ", or groups by name" : ""}`,
});
let showings = 0;

// The tab that an address belongs to, and its view.
function route() {
  const [[name, value] = ["overview", ""]] = asked();
  const [, kind, id] = /^(topic|theme|story)-(\d+)$/.exec(name) ?? [];
  const theme = kind === "theme" && themes.find((one) => one.theme === Number(id));
  if (kind === "topic" && byId[id]) return ["topics", topicView(byId[id])];
  if (kind === "story" && storyById.has(Number(id)))
    return ["stories", storyView(storyById.get(Number(id)))];
  if (theme) return ["topics", themeView(theme)];
  if (name === "search" && value) return ["topics", searchView(value)];
  if (name === "group" && groupNamed.has(value))
    return ["groups", groupView(groupNamed.get(value))];
  if (views.has(name)) return [name, views.get(name)()];
  const lacking = kind ?? (name === "group" && name);
  return ["overview", [lacking && note(`This report has no such ${lacking}.`), overview()]];
}

async function show() {
  const mine = ++showings;
  const [name, building] = route();
  const content = await building;
  if (mine !== showings) return;

  fill(main, content);
  shownAddress = location.hash;
  hideTooltip();
  for (const [other, tab] of tabs) tab.setAttribute("aria-current", other === name && "page");
  const heading = main.querySelector("h1");
  document.title = name === "overview" ? DATA.title : `${heading.textContent} · ${DATA.title}`;
  if (document.activeElement === field) fill(announcer, heading.textContent);
  else {
    field.value = asked().get("search") ?? "";
    heading.tabIndex = -1;
    if (mine > 1) heading.focus({ preventScroll: true });
  }
  restorePlace();
}

field.addEventListener("input", () => {
  const query = field.value.trim();
  const target = query ? addressWith({ search: query }) : "#topics";
  // One entry in the history for a search, not one for each letter.
  if (location.hash.startsWith("#search=")) location.replace(target);
  else location.hash = target;
});
field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  main.querySelector("a")?.focus();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  field.select();
  field.focus();
});
addEventListener("hashchange", show);

const bar = h(
  "div.column",
  {},
  h("span.brand", {}, "topicdrift"),
  h("nav", {}, [...tabs.values()]),
  field,
);
document.body.append(h("header", {}, bar), main, announcer);
await show();
