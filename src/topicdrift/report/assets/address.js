// The address holds what the reader chose, so that Back, a reload or a copy gives the same view.
// It reads as in #topic-12&period=1990: a view, and then its settings.

const asked = () => new URLSearchParams(location.hash.slice(1));
const addressWith = (settings) =>
  `#${new URLSearchParams(settings)}`.replace(/^([^=&]*)=(?=&|$)/, "$1");

// The address of what is on show. After a link is followed, it lags until the new view is built.
let shownAddress = location.hash;

// With no values, the setting is dropped.
function remember(name, ...values) {
  if (location.hash !== shownAddress) return;
  const settings = asked();
  settings.delete(name);
  for (const value of values) settings.append(name, value);
  // Vega's gradients fail under an address that ends in a bare #.
  const url = location.href.split("#")[0] + addressWith(settings).replace(/^#$/, "");
  if (url !== location.href) history.replaceState(history.state, "", url);
  shownAddress = location.hash;
}
