// From a chart's design and rows to a Vega view, for the page or for a file.

const EMBEDDING = {
  mode: "vega-lite",
  renderer: "svg",
  actions: false,
  // A finger leaves a mark as soon as it lifts, which would hide the value again.
  tooltip: (_handler, event, _item, value) => touching || showTooltip(event, value),
  // Errors only: Vega warns of every layer without rows, as when a topic has no events.
  logLevel: 1,
};

// Charts are drawn one by one, so that the text is painted first and the page answers meanwhile.
let lastTurn = Promise.resolve();
function inTurn(work) {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const mine = lastTurn.then(painted).then(work);
  lastTurn = mine.catch(reportError);
}

// The twin of `_sized` in chart.py.
function sized(design, room) {
  const spec = { ...design, params: [{ name: "room", value: room }, ...(design.params ?? [])] };
  if (design.facet) {
    const { fewest = 1, narrowest, margin } = design.usermeta;
    const columns = Math.max(fewest, Math.floor(room / narrowest));
    const width = Math.floor(room / columns) - margin;
    return { ...spec, columns, spec: { ...design.spec, width } };
  }
  if (design.usermeta?.square) room = spec.height = Math.min(design.usermeta.square, room);
  return { ...spec, width: room, autosize: { type: "fit-x", contains: "padding" } };
}

// Vega writes into the rows that it is given.
const withRows = (spec, rows) => ({ ...spec, data: { values: rows.map((row) => ({ ...row })) } });

// The page writes the key itself, so the layer that `keyed` in key.py added is left out.
function inPage({ design }, rows, room) {
  const plain = (spec) => ({ ...spec, layer: spec.layer.slice(0, -1) });
  if (design.usermeta?.key) {
    design = design.facet ? { ...design, spec: plain(design.spec) } : plain(design);
  }
  const config = { ...DATA.config, aria: false };
  return withRows({ ...sized(design, room), padding: 2, config }, rows);
}

// The twin of `Chart.spec`: with title, note and key, and as wide on a phone as anywhere.
function standalone({ design, title, note }, rows) {
  const lines = (text, most) =>
    text.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{${most}}`, "gu")) ?? [];
  const heading = { text: lines(title, 105), subtitle: [...lines(note, 150), DATA.title] };
  const spec = sized(design, DATA.savedWidth);
  return withRows({ ...spec, title: heading, padding: 12, config: DATA.config }, rows);
}

function keyOf({ design }) {
  const sign = ({ label, shape, fill, stroke }) => {
    const path = h("path", { d: shape, fill, stroke, "stroke-width": 0.26 });
    return h(
      "span",
      {},
      h("svg", { viewBox: "-1.4 -1.4 2.8 2.8", "aria-hidden": true }, path),
      label,
    );
  };
  return design.usermeta?.key && h("p.key", {}, design.usermeta.key.map(sign));
}
