// What the page lays over a drawn chart: an axis that stays in view, and rows that take the focus.

const labelsOf = (plot) => [...plot.querySelectorAll(".labels_marks text")];

// A copy of the chart's head, which sticks to the top of the window while its rows pass.
// It hides those rows, so it takes their clicks, and its names have the links.
function pinnedHead(plot, link) {
  const svg = plot.querySelector("svg");
  const tops = labelsOf(plot).map(topOf);
  if (!tops.length) return null;
  const height = Math.min(...tops) - topOf(svg) - 2;
  const copy = svg.cloneNode(true);
  copy.removeAttribute("class");
  for (const marks of copy.querySelectorAll("defs, .role-legend, .role-mark:not(.heads_marks)"))
    marks.remove();
  const heads = (of) => [...of.querySelectorAll(".heads_marks text")];
  const rows = heads(svg).map((head) => head.__data__.datum);
  heads(copy).forEach((head, at) => {
    const href = link?.(rows[at]);
    if (!href) return;
    head.onclick = () => (location.hash = href);
    Object.assign(head.style, { cursor: "pointer", pointerEvents: "bounding-box" });
  });
  const element = h("div.pinned", { "aria-hidden": true }, copy);
  Object.assign(element.style, { height: `${height}px`, marginBottom: `${-height}px` });
  return element;
}

// A stop for the keyboard on each row or panel that has a `link(row)` or an `about(row)`.
function rowStops(plot, { link, about }, wide) {
  const frame = plot.getBoundingClientRect();
  const labels = largest(labelsOf(plot), (label) => -Math.round(topOf(label)));
  const stops = labels.map((label) => {
    const row = label.__data__.datum;
    const [href, story] = [link?.(row), about?.(row)];
    const name = [row.label ?? row.group, story].filter(Boolean).join(". ");
    const stop = href
      ? h("a", { href, "aria-label": name })
      : h("div", { tabindex: 0, role: "img", "aria-label": name });
    const box = label.getBoundingClientRect();
    const [left, width] = wide ? [0, frame.width] : [box.left - frame.left, box.width];
    const top = box.top - frame.top - 2;
    for (const [side, pixels] of Object.entries({ left, top, width, height: box.height + 4 })) {
      stop.style[side] = `${pixels}px`;
    }
    stop.onfocus = () =>
      requestAnimationFrame(() => showTooltip({ clientX: box.right, clientY: topOf(stop) }, story));
    stop.onblur = hideTooltip;
    stop.onkeydown = (event) => {
      const next = { ArrowDown: stop.nextSibling, ArrowUp: stop.previousSibling }[event.key];
      if (next) event.preventDefault();
      next?.focus();
    };
    return stop;
  });
  return h("div.stops", {}, stops);
}
