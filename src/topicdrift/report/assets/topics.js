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

function topicsView() {
  const holder = h("div", {}, topicTable(bySize));
  const orders = [
    ["Largest first", bySize],
    ["By id", topics],
  ];
  if (DATA.timed) orders.push(["By peak", ranked(bySize, (topic) => -topic.peak.position)]);
  const sorter = toggle("Order", orders, (order) => fill(holder, topicTable(order)));
  return [
    h("h1", {}, topics.length > 1 ? `All ${topics.length} topics` : "The only topic"),
    topics.length > 1 && h("div.controls", {}, sorter),
    holder,
    !topics.every(isSubject) &&
      note("Topics that do not look like subjects are marked with their kind, and rank last."),
    DATA.timed && note("Each small curve has its own scale."),
  ];
}
