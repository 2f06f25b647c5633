// The page of a block model, from graph_pages.py.

const main = h("main");

function chartSection(chart) {
  const rows = rowsOf(chart.rows);
  const about = ({ topic }) => {
    const events = rows.filter((row) => row.topic === topic && row.event);
    return events.map((row) => `${row.event} ${row.period}`).join(", ") || "No event";
  };
  const options = chart.design.usermeta?.pinned ? { about } : {};
  return section(chart.title, figure(slug(chart.title), chart, rows, options));
}

// A node's block in each period.
function blockStory(name) {
  const place = nodes.names.indexOf(name);
  const [first, last] = [nodes.rows.node.indexOf(place), nodes.rows.node.lastIndexOf(place)];
  const ofNode = Object.entries(nodes.rows).map(([key, all]) => [key, all.slice(first, last + 1)]);
  const found = rowsOf(Object.fromEntries(ofNode));
  const rows =
    DATA.periods?.map(
      (period) => found.find((row) => row.period === period) ?? { period, block: null, degree: 0 },
    ) ?? found;
  const none = (row) => (row.degree ? "It links at random." : "It has no edge.");
  const columns = [
    DATA.periods && { name: "Period", kind: "date", cell: (row) => row.period },
    { name: "Block", kind: "number", cell: (row) => row.block ?? "–" },
    { name: "Degree", kind: "number", cell: (row) => row.degree },
    {
      name: "The block’s best-connected nodes",
      cell: (row) => DATA.members[row.block] ?? none(row),
    },
  ];
  return sortedTable("node", columns, rows);
}

// The matrix and the drawing of one period, with a ring round the node that was looked up.
async function graphSections() {
  const last = DATA.pictures.length - 1;
  const options = DATA.periods?.map((period, at) => [period, at]);
  const when = options && menu("period", "Period to draw", options, last, redraw);
  const lookup = nodeSection(blockStory, redraw);
  const charts = () => unpack(DATA.pictures[when ? when.chosen : last]);
  const ringed = (chart) =>
    rowsOf(chart.rows).map((row) =>
      "node" in row ? { ...row, chosen: row.node === lookup.chosen ? row.node : null } : row,
    );
  const noted = (chart) =>
    lookup.chosen === undefined || (chart.rows.node?.includes(lookup.chosen) ?? true)
      ? chart
      : { ...chart, note: `${chart.note} ${lookup.chosen} is not among the nodes drawn.` };
  const parts = (await charts()).map((chart, at) =>
    section(chart.title, figure(`graph-${at}`, noted(chart), ringed(chart))),
  );
  async function redraw() {
    const wanted = when?.chosen;
    const others = await charts();
    if (wanted !== when?.chosen) return;
    others.forEach((chart, at) => {
      fill(parts[at].firstChild, chart.title);
      parts[at].lastChild.show(ringed(chart), noted(chart));
    });
  }
  return [lookup, h("div", {}, when && h("div.controls.stays", {}, when), parts)];
}

async function show() {
  shownAddress = location.hash;
  fill(
    main,
    h("h1", {}, DATA.title),
    h("p.lede", {}, DATA.summary),
    (await unpack(DATA.before)).map(chartSection),
    await graphSections(),
    (await unpack(DATA.after)).map(chartSection),
    DATA.tables.map(([heading, table]) =>
      section(heading, plainTable(slug(heading), heading, rowsOf(table))),
    ),
    section("Methods", h("p.prose", {}, DATA.methods)),
  );
  restorePlace();
}

addEventListener("hashchange", show);
document.body.append(main);
await show();
