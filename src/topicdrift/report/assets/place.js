// How far the reader has scrolled, as a landmark and an offset, which suit any screen; and what had
// the focus.

const landmarks = () =>
  [...document.querySelectorAll("main :is(h1, h2, figure, li, tbody > tr)")].filter(
    (element) => !element.closest(".numbers"),
  );
const topOf = (element) => element.getBoundingClientRect().top;
let placeTimer = null;
let restoring = null;

function savePlace() {
  if (placeTimer === null) return;
  clearTimeout(placeTimer);
  placeTimer = null;
  const marks = landmarks();
  if (restoring || !marks.length) return;
  const passed = Math.max(
    0,
    marks.findLastIndex((element) => topOf(element) <= 0),
  );
  if (asked().has("to")) remember("to");
  remember("at", ...(scrollY > 0 ? [`${passed}_${Math.round(-topOf(marks[passed]))}`] : []));
}

const alike = (selector) => [...document.querySelectorAll(`main ${selector}`)];

// The history keeps this, and not the address, since a copied link has no use for it.
function saveFocus(element) {
  if (location.hash !== shownAddress || !element.closest?.("main")) return;
  const href = element.getAttribute("href");
  const selector = href ? `a[href="${CSS.escape(href)}"]` : element.localName;
  history.replaceState({ focus: { selector, at: alike(selector).indexOf(element) } }, "");
}

// Charts push the page down as they are drawn, so the place is held until the last one is.
async function restorePlace() {
  // A link names a heading with `to`. Where the reader has scrolled since, `at` prevails.
  const named = (element) =>
    element.matches("h2") && slug(element.textContent) === asked().get("to");
  const [passed, offset] = asked().get("at")?.split("_").map(Number) ?? [
    landmarks().findIndex(named),
    -70,
  ];
  const { focus } = history.state ?? {};
  const scrolled = passed >= 0 && Number.isFinite(offset);
  restoring = null;
  scrollTo(0, 0);
  if (!scrolled && !focus) return;
  const mine = (restoring = {});
  for (let busy = true; busy && restoring === mine; await new Promise(requestAnimationFrame)) {
    busy = document.querySelector("[aria-busy=true]");
    const mark = landmarks()[passed];
    if (scrolled && mark) scrollBy(0, topOf(mark) + offset);
    if (focus) alike(focus.selector)[focus.at]?.focus({ preventScroll: true });
  }
  if (restoring === mine) restoring = null;
}

history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  clearTimeout(placeTimer);
  placeTimer = setTimeout(savePlace, 100);
});
// Any of these may leave the view, and shows that the reader has taken over.
for (const type of ["pointerdown", "click", "keydown", "wheel"]) {
  const takeOver = (event) => {
    restoring = null;
    // Safari allows only so many changes of the address in a second.
    if (type === "wheel" || event.repeat) return;
    placeTimer ??= 0;
    savePlace();
    const leaves = type === "click" || event.key === "Enter" || event.altKey || event.metaKey;
    if (leaves) saveFocus(event.target.closest?.("a, button, input, select") ?? document.activeElement);
  };
  addEventListener(type, takeOver, { capture: true, passive: true });
}
