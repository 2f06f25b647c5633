// The table of all topics, which also lists the results of a search.

function topicTable(some, about = () => null) {
  const row = (topic) =>
    h(
      "tr",
      {},
      h(
        "td",
        {},
        topicLink(topic),
        h("small", {}, wordList(narrow() ? topic.terms.slice(0, 6) : topic.terms)),
        about(topic),
      ),
      h("td.number", {}, percent(topic.share)),
      DATA.timed && h("td.trend", {}, sparkline(topic)),
      DATA.timed && h("td.number.roomy", {}, topic.peak.period),
    );
  const head = [
    h("th", { scope: "col" }, "Topic and its commonest words"),
    h("th.number", { scope: "col" }, "Share"),
    DATA.timed && [
      h("th.trend", { scope: "col" }, "Over time"),
      h("th.number.roomy", { scope: "col" }, "Peak"),
    ],
  ];
  return h("table.all", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, some.map(row)));
}

// Themes of one topic each would only repeat the labels.
const hasThemes = DATA.themes.length < topics.length;

function themeTables() {
  const themes = grouped(bySize.filter(isSubject), "theme");
  const parts = [
    ...DATA.themes.map((name, theme) => [name, themes.get(theme) ?? []]),
    ["Not subjects", bySize.filter((topic) => !isSubject(topic))],
  ];
  const total = (some) => percent(some.reduce((sum, topic) => sum + topic.share, 0));
  return parts.map(
    ([name, some]) =>
      some.length > 0 && section([h("bdi", {}, name), ` (${total(some)})`], topicTable(some)),
  );
}

function topicsView() {
  const holder = h("div", {}, topicTable(bySize));
  const byPeak = () => ranked(bySize, (topic) => -topic.peak.position);
  const orders = [
    ["Largest first", () => topicTable(bySize)],
    hasThemes && ["By theme", themeTables],
    ["By id", () => topicTable(topics)],
    DATA.timed && ["By peak", () => topicTable(byPeak())],
  ];
  const sorter = toggle("Order", orders.filter(Boolean), (tables) => fill(holder, tables()));
  return [
    h("h1", {}, topics.length > 1 ? `All ${topics.length} topics` : "The only topic"),
    topics.length > 1 && h("div.controls", {}, sorter),
    holder,
    !topics.every(isSubject) &&
      note("Topics that do not look like subjects are marked with their kind, and rank last."),
    DATA.timed && note("Each small curve has its own scale."),
  ];
}
