// What rose and fell between two windows of the reader's choice.

const DRAWN_CHANGES = 30;

function absence(topic, windows) {
  const end = topic.rows[Math.max(...windows.flat())];
  if (!windows.some((window) => activeIn(topic, window))) return "absent in both windows";
  return !end.active && `absent in ${end.period}`;
}

function changeTable(key, rows, windows) {
  const number = (name, field, format, kind = "") => ({
    name,
    kind: `number${kind}`,
    rising: field === "q",
    by: (row) => row[field],
    cell: (row) => (row[field] === null ? "–" : format(row[field])),
  });
  const interval = (row) => (row.low === null ? "–" : `${points(row.low)} to ${points(row.high)}`);
  const columns = [
    topicColumn(
      (row) => byId[row.topic],
      (row) => h("small.caveat", {}, absence(byId[row.topic], windows)),
    ),
    number("Before", "before", percent),
    number("After", "after", percent),
    number("Change", "change", points),
    { name: "95% interval", kind: "number.roomy", cell: interval },
    number("q", "q", (q) => (q < 0.001 ? "<.001" : q.toFixed(3).replace(/^0/, "")), ".roomy"),
  ];
  const order = `Ordered by the size of the change, largest first${subjectsFirst}.`;
  return sortedTable(key, columns, rows, { order, size: 10, nouns: "Topics" });
}

function changesOf(windows) {
  const [before, after] = windows;
  const sizes = windows.map(([first, last]) =>
    sumOf(periods.slice(first, last + 1), (one) => one.documents),
  );
  const fault = (text) => h("p.lede", {}, text);
  if (before[0] <= after[1] && after[0] <= before[1]) return fault("The two windows overlap.");
  if (sizes.some((size) => size < 2)) return fault("A window holds one document. Widen it.");

  const rows = changesBetween(windows);
  const having = (trend) => rows.filter((row) => trendOf(row) === trend);
  const [rose, fell] = [having(1), having(-1)];
  const [from, to] = windows.map((window) => spanOf(...window));
  const moved = rows.filter(trendOf);
  const drawn = largest(moved.slice(0, DRAWN_CHANGES), (row) => row.change);
  const part =
    drawn.length < moved.length ? `the ${drawn.length} largest of ${moved.length}` : "the";
  const chart = {
    ...DATA.charts.changes,
    title: `Change in share between ${from} and ${to}`,
    note: `${DATA.charts.changes.note} These are ${part} clear changes, from the largest rise to the largest fall.`,
  };
  const lists = Object.entries({ Rose: rose, Fell: fell, "No clear change": having(0) });
  const typed = windows.map(([first, last]) => `${periods[first].period}..${periods[last].period}`);
  return [
    h(
      "p.lede",
      {},
      `From ${from} (${count(sizes[0], "document")}) to ${to} (${whole(sizes[1])}), ${count(rose.length, "topic")} clearly rose and ${fell.length} fell.`,
      before[0] > after[0] && " The first window is the later one.",
    ),
    drawn.length > 0 && figure("changes", chart, drawn.map(rounded), { link: addressOf }),
    lists.map(
      ([heading, some]) =>
        some.length > 0 &&
        section(`${heading} (${some.length})`, changeTable(slug(heading), some, windows)),
    ),
    note(
      `Changes are in percentage points, and clear if q < ${DATA.change.level}. Documents are taken as independent. For the words that came and went, run `,
      h("code", {}, `topicdrift trends MODEL ${typed.join(" ")}`),
    ),
  ];
}

function changesView() {
  const options = periods.map(({ period }, at) => [period, at]);
  const holder = h("div");
  const chosen = (ends) => ends.map((end) => end.chosen).sort((a, b) => a - b);
  const draw = () => fill(holder, changesOf(menus.map(chosen)));
  const names = ["Before", "After"];
  const menus = names.map((name, at) =>
    ["from", "to"].map((end, side) =>
      menu(
        slug(`${name} ${end}`),
        side ? "to" : `${name}: from`,
        options,
        DATA.change.windows[at][side],
        draw,
      ),
    ),
  );
  draw();
  const controls = menus.map((ends, at) =>
    h("div.set", { role: "group", "aria-label": names[at] }, ends),
  );
  return [h("h1", {}, "What rose and fell"), h("div.controls", {}, controls), holder];
}
