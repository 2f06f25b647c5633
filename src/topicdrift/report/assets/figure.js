// Drawing a chart at the width it has, with its caption, tooltip and downloads.

const tooltip = h("div.tooltip", { "aria-hidden": true, hidden: "" });
document.body.append(tooltip);
addEventListener("keydown", (event) => event.key === "Escape" && (tooltip.hidden = true));

function showTooltip(_handler, event, _item, value) {
  tooltip.hidden = value === null || value === undefined || value === "";
  if (tooltip.hidden) return;
  const line = ([name, text]) => h("div", {}, h("span", {}, name), String(text));
  fill(tooltip, typeof value === "object" ? Object.entries(value).map(line) : String(value));
  const left = Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 8);
  const above = event.clientY - tooltip.offsetHeight - 12;
  tooltip.style.left = `${Math.max(8, left)}px`;
  tooltip.style.top = `${above > 0 ? above : event.clientY + 18}px`;
}

const EMBEDDING = {
  mode: "vega-lite",
  renderer: "svg",
  actions: false,
  tooltip: showTooltip,
  // Errors only: Vega warns of every layer without rows, as when a topic has no events.
  logLevel: 1,
};

// The twin of `_sized` in chart.py.
function sized(design, room) {
  const spec = { ...design, params: [{ name: "room", value: room }, ...(design.params ?? [])] };
  if (design.facet) {
    const { fewest = 1, narrowest, margin } = design.usermeta;
    const columns = Math.max(fewest, Math.floor(room / narrowest));
    const width = Math.floor(room / columns) - margin;
    return { ...spec, columns, spec: { ...design.spec, width } };
  }
  if (design.width) return spec;
  return { ...spec, width: room, autosize: { type: "fit-x", contains: "padding" } };
}

// Returns a <figure>, whose `show(rows)` draws other rows. `link(row)` gives a click's target.
function figure(chart, rows, { controls, link } = {}) {
  const plot = h("div.plot", { role: "img", "aria-label": `${chart.title}. ${chart.note}` });
  let view = null;
  let room = 0;

  async function draw() {
    if (!room) return;
    // Vega writes into the rows that it is given.
    const data = { values: rows.map((row) => ({ ...row })) };
    const config = { ...DATA.config, aria: false };
    const spec = { ...sized(chart.design, room), padding: 2, config, data };
    plot.setAttribute("aria-busy", true);
    plot.style.minHeight = `${plot.offsetHeight}px`;
    view?.finalize();
    const holder = h("div");
    fill(plot, holder);
    const drawn = await vegaEmbed(holder, spec, EMBEDDING);
    if (!holder.isConnected) return drawn.finalize();
    view = drawn.view;
    const target = (item) => item?.datum && link?.(item.datum);
    view.addEventListener("click", (_, item) => target(item) && (location.hash = target(item)));
    view.addEventListener("pointerover", (_, item) =>
      plot.classList.toggle("link", !!target(item)),
    );
    plot.style.minHeight = "";
    plot.setAttribute("aria-busy", false);
  }

  const watcher = new ResizeObserver(() => {
    if (view && !plot.isConnected) {
      watcher.disconnect();
      view?.finalize();
    } else if (Math.abs(plot.clientWidth - room) > 4) {
      room = plot.clientWidth;
      requestAnimationFrame(draw);
    }
  });
  watcher.observe(plot);
  plot.setAttribute("aria-busy", true);

  const makers = { svg: () => svgOf(view), png: () => pngOf(view), csv: () => csvOf(rows) };
  const buttons = Object.entries(makers).map(([suffix, make]) => {
    const onclick = async () => download(chart.title, suffix, await make());
    const name = suffix.toUpperCase();
    return h("button", { onclick, "aria-label": `Save as ${name}: ${chart.title}` }, name);
  });
  const element = h(
    "figure",
    {},
    controls && h("div.controls", {}, controls),
    plot,
    h("figcaption", {}, h("span", {}, chart.note), h("span.saves", {}, buttons)),
  );
  element.show = (others) => {
    rows = others;
    draw();
  };
  return element;
}
