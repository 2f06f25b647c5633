// A plain page of charts and tables, from `write_chart_page` in shell.py.

const chartSection = async (chart) =>
  section(chart.title, figure(chart, rowsOf(await unpack(chart.rows))));

document.body.append(
  h(
    "main",
    {},
    h("h1", {}, DATA.title),
    h("p.lede", {}, DATA.summary),
    await Promise.all(DATA.charts.map(chartSection)),
    DATA.tables.map(([heading, table]) => section(heading, plainTable(rowsOf(table)))),
    DATA.methods && section("Methods", h("p.prose", {}, DATA.methods)),
  ),
);
