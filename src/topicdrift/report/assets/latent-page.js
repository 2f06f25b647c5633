// The page of a latent space, from graph_pages.py.

const main = h("main");
const N_NEAREST = 10;
const axes = Object.keys(nodes.rows)
  .filter((name) => name.startsWith("position"))
  .map((name) => nodes.rows[name]);
const isPlaced = (place) => place >= 0 && axes[0][place] !== null;

// In all the dimensions, not only the two that are drawn. The node itself comes first.
function nearestTo(place) {
  const distanceTo = (other) => Math.hypot(...axes.map((axis) => axis[other] - axis[place]));
  const others = [...nodes.names.keys()].filter((other) => other !== place && isPlaced(other));
  const found = [place, ...others].map((other) => ({ place: other, distance: distanceTo(other) }));
  return found.sort((a, b) => a.distance - b.distance).slice(0, N_NEAREST + 1);
}

function neighbourhood(name) {
  const place = nodes.names.indexOf(name);
  if (!isPlaced(place)) return h("p", {}, "It has no edge, and so no position.");
  const number = (heading, cell) => ({ name: heading, kind: "number", cell });
  const effect = (key) =>
    key in nodes.rows &&
    number(key[0].toUpperCase() + key.slice(1), (row) => nodes.rows[key][row.place].toFixed(2));
  const columns = [
    { name: "Node", cell: (row) => h("bdi", {}, nodes.names[row.place]) },
    number("Distance", (row) => row.distance.toFixed(2)),
    number("Degree", (row) => whole(nodes.rows.degree[row.place])),
    ...["effect", "sender", "receiver"].map(effect),
  ];
  return sortedTable("node", columns, nearestTo(place), { order: "The node, and its nearest." });
}

async function show() {
  shownAddress = location.hash;
  const chart = await unpack(DATA.picture);
  const rows = rowsOf(chart.rows);
  const blank = Object.fromEntries(Object.keys(chart.rows).map((name) => [name, null]));
  const lookup = nodeSection(neighbourhood, () => picture.show(ringed()));
  // The ring is a row of its own, since the node may not be among those drawn.
  function ringed() {
    const place = nodes.names.indexOf(lookup.chosen);
    if (!isPlaced(place)) return rows;
    const ring = { ...blank, x: axes[0][place], y: axes[1]?.[place] ?? 0, chosen: lookup.chosen };
    // Another name beside the ring would be taken for this node's.
    return [...rows.map((row) => ({ ...row, named: false })), ring];
  }
  const picture = figure("positions", chart, ringed());
  fill(
    main,
    h("h1", {}, DATA.title),
    h("p.lede", {}, DATA.summary),
    section(chart.title, picture),
    lookup,
    section("Methods", h("p.prose", {}, DATA.methods)),
  );
  restorePlace();
}

addEventListener("hashchange", show);
document.body.append(main);
await show();
