// The page of a graph model, from blocks_page.py.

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

// The matrix and the drawing of one period, with a ring round the node that was looked up.
async function graphSections() {
  const last = DATA.pictures.length - 1;
  const options = DATA.periods?.map((period, at) => [period, at]);
  const when = options && menu("period", "Period to draw", options, last, redraw);
  const lookup = nodeSection(redraw);
  const charts = () => unpack(DATA.pictures[when ? when.chosen : last]);
  const ringed = (chart) =>
    rowsOf(chart.rows).map((row) =>
      "node" in row ? { ...row, chosen: row.node === lookup.chosen } : row,
    );
  const parts = (await charts()).map((chart, at) =>
    section(chart.title, figure(`graph-${at}`, chart, ringed(chart))),
  );
  async function redraw() {
    const wanted = when?.chosen;
    const others = await charts();
    if (wanted !== when?.chosen) return;
    others.forEach((chart, at) => {
      fill(parts[at].firstChild, chart.title);
      parts[at].lastChild.show(ringed(chart), chart);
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
