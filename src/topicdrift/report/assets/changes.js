// What rose and fell between two windows of the reader's choice.

const DRAWN_CHANGES = 30;

function absence(topic, windows) {
  const end = topic.rows[Math.max(...windows.flat())];
  if (!windows.some((window) => activeIn(topic, window))) return "absent in both windows";
  return !end.active && `absent in ${end.period}`;
}

function changeTable(key, rows, windows) {
  const number = (name, field, format) => ({
    name,
    kind: "number",
    rising: field === "q",
    by: (row) => row[field],
    cell: (row) => (row[field] === null ? "–" : format(row[field])),
  });
  const within = DATA.groups && rows[0].within !== null;
  const ends = (row) => (within ? [row.within_low, row.within_high] : [row.low, row.high]);
  const interval = (row) => (ends(row)[0] === null ? "–" : ends(row).map(points).join(" to "));
  const remarks = (row) => [
    h("small.caveat", {}, absence(byId[row.topic], windows)),
    within && row.caveat && h("small.caveat", {}, row.caveat),
  ];
  const columns = [
    topicColumn((row) => byId[row.topic], remarks),
    number("Before", "before", percent),
    number("After", "after", percent),
    number("Change", "change", points),
    within && number("Within groups", "within", points),
    { name: "95% interval", kind: "number", cell: interval },
    number("q", "q", (q) => (q < 0.001 ? "<.001" : q.toFixed(3).replace(/^0/, ""))),
  ];
  const which = !within ? "the" : trendOf(rows[0]) ? "the within-group" : "either";
  const order = `Ordered by the size of ${which} change, largest first.`;
  const element = sortedTable(key, columns, rows, { order, size: 10, nouns: "Topics" });
  element.lastChild.classList.add("wraps", "headed");
  return element;
}

async function changesOf(windows) {
  const [before, after] = windows;
  const sizes = windows.map(([first, last]) =>
    sumOf(periods.slice(first, last + 1), (one) => one.documents),
  );
  const fault = (text) => h("p.lede", {}, text);
  if (before[0] <= after[1] && after[0] <= before[1]) return fault("The two windows overlap.");
  if (sizes.some((size) => size < 2)) return fault("A window holds one document. Widen it.");

  // Among those with no clear change, a large one that the groups' mix explains is worth seeing.
  const rows = largest(await changesBetween(windows), (row) =>
    Math.max(Math.abs(row.within), trendOf(row) ? 0 : Math.abs(row.change)),
  );
  const having = (trend) => rows.filter((row) => row.q !== null && trendOf(row) === trend);
  const untested = rows.filter((row) => row.q === null);
  const [rose, fell] = [having(1), having(-1)];
  const [from, to] = windows.map((window) => spanOf(...window));
  const moved = rows.filter(trendOf);
  const drawn = largest(moved.slice(0, DRAWN_CHANGES), (row) => row.within);
  const part =
    drawn.length < moved.length ? `the ${drawn.length} largest of ${moved.length}` : "the";
  const some = drawn.length < topics.length ? `: ${drawn.length} of ${topics.length} topics` : "";
  const chart = {
    ...DATA.charts.changes,
    title: `Change in share${WITHIN} between ${from} and ${to}${some}`,
    note: `${DATA.charts.changes.note} These are ${part} clear changes, from the largest rise to the largest fall.`,
  };
  const lists = Object.entries({
    Rose: rose,
    Fell: fell,
    "No clear change": having(0),
    "Not tested": untested,
  });
  const typed = windows.map(([first, last]) => `${periods[first].period}..${periods[last].period}`);
  return [
    h(
      "p.lede",
      {},
      `From ${from} (${count(sizes[0], "document")}) to ${to} (${whole(sizes[1])}), ${count(rose.length, "topic")} clearly rose and ${fell.length} fell${WITHIN}.`,
      areApart(rows) &&
        " No group is in both windows, so a change cannot be told from a difference between groups.",
      before[0] > after[0] && " The first window is the later one.",
    ),
    drawn.length > 0 && figure("changes", chart, drawn.map(rounded), { link: addressOf }),
    lists.map(
      ([heading, some]) =>
        some.length > 0 &&
        section(`${heading} (${some.length})`, changeTable(slug(heading), some, windows)),
    ),
    note(
      `Changes are in percentage points, and clear if q < ${DATA.change.level}. `,
      DATA.groups
        ? "The change within groups holds their mix fixed. The interval and q are its own, and allow for the documents of one group being alike. "
        : "Documents are taken as independent. ",
      "For the words that came and went, run ",
      h("code", {}, `topicdrift trends MODEL ${typed.join(" ")}`),
    ),
  ];
}

async function changesView() {
  const heading = h("h1", {}, "What rose and fell");
  if (DATA.groups && !DATA.groups.names) {
    const limit =
      "To stay small, this page lacks some groups, and so cannot compare other windows.";
    return [heading, await changesOf(DATA.change.windows), note(limit)];
  }
  const options = periods.map(({ period }, at) => [period, at]);
  const holder = h("div");
  const chosen = (ends) => ends.map((end) => end.chosen).sort((a, b) => a - b);
  let latest = null;
  async function draw() {
    firstPages(holder);
    holder.setAttribute("aria-busy", true);
    const mine = (latest = changesOf(menus.map(chosen)));
    const content = await mine;
    if (mine === latest) fill(holder, content).removeAttribute("aria-busy");
  }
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
  await draw();
  const controls = menus.map((ends, at) =>
    h("div.set", { role: "group", "aria-label": names[at] }, ends),
  );
  return [heading, h("div.controls", {}, controls), holder];
}
