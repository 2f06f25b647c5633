// How far the reader has scrolled. It is kept as a landmark and an offset, which suit any screen.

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

// Charts push the page down as they are drawn, so the place is held until the last one is.
async function restorePlace() {
  // A link names a heading with `to`. Where the reader has scrolled since, `at` prevails.
  const named = (element) =>
    element.matches("h2") && slug(element.textContent) === asked().get("to");
  const [passed, offset] = asked().get("at")?.split("_").map(Number) ?? [
    landmarks().findIndex(named),
    -70,
  ];
  restoring = null;
  scrollTo(0, 0);
  if (!(passed >= 0 && Number.isFinite(offset))) return;
  const mine = (restoring = {});
  for (let busy = true; busy && restoring === mine; await new Promise(requestAnimationFrame)) {
    busy = document.querySelector("[aria-busy=true]");
    const mark = landmarks()[passed];
    if (mark) scrollBy(0, topOf(mark) + offset);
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
  };
  addEventListener(type, takeOver, { capture: true, passive: true });
}
