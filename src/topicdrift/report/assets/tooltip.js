// The value of a mark: under a mouse, at a tap, or on a row that has the focus.

const tooltip = h("div.tooltip", { role: "status", hidden: "" });
document.body.append(tooltip);
const hideTooltip = () => (tooltip.hidden = true);
let touching = false;

// `value` is a text, or texts by their names. With a `target` the tooltip has a link.
function showTooltip(place, value, target) {
  tooltip.hidden = value === null || value === undefined || value === "";
  if (tooltip.hidden) return;
  const { clientX, clientY } = place;
  const line = ([name, text]) =>
    ![null, "", "null", "NaN"].includes(text) && h("div", {}, h("span", {}, name), String(text));
  fill(
    tooltip,
    typeof value === "object" ? Object.entries(value).map(line) : h("div", {}, String(value)),
    target && h("a", { href: target }, "Open ›"),
  );
  const left = Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 8);
  const above = clientY - tooltip.offsetHeight - 16;
  tooltip.style.left = `${Math.max(8, left)}px`;
  tooltip.style.top = `${above > 0 ? above : clientY + 18}px`;
}

// A finger misses thin marks, so a tap means the nearest that has a value; of equals, the topmost.
function nearestItem(plot, { clientX, clientY }) {
  let [nearest, least] = [null, Infinity];
  for (const mark of plot.querySelectorAll(".role-mark > *")) {
    if (!mark.__data__?.tooltip) continue;
    const { left, right, top, bottom } = mark.getBoundingClientRect();
    const across = Math.max(left - clientX, clientX - right, 0);
    const gap = Math.hypot(across, Math.max(top - clientY, clientY - bottom, 0));
    const isLabel = typeof mark.__data__.tooltip !== "object";
    if (gap <= least && !(isLabel && gap > 0)) [nearest, least] = [mark.__data__, gap];
  }
  return nearest;
}

for (const type of ["pointerdown", "pointermove"]) {
  const notePointer = (event) => {
    touching = event.pointerType === "touch";
    if (type === "pointerdown" && !tooltip.contains(event.target)) hideTooltip();
  };
  addEventListener(type, notePointer, { capture: true });
}
for (const type of ["touchmove", "wheel"]) addEventListener(type, hideTooltip, { passive: true });
addEventListener("keydown", (event) => event.key === "Escape" && hideTooltip());
