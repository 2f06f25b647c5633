// Building elements. Strings always become text nodes, so users' markup stays text.

function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = ["svg", "path"].includes(name)
    ? document.createElementNS("http://www.w3.org/2000/svg", name)
    : document.createElement(name);
  if (classes.length) element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== undefined) element.setAttribute(key, value);
  }
  return fill(element, children);
}

// Children may be nested in arrays; false, null and "" stand for nothing.
function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const section = (heading, ...children) => h("section", {}, h("h2", {}, heading), children);
const note = (...children) => h("p.note", {}, children);
const orderLine = (...children) => h("p.order", {}, children);
const whole = (number) => number.toLocaleString("en");
const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

function percent(share) {
  if (share < 0.0005) return share > 0 ? "<0.1%" : "0%";
  return `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
}

// With up to four digits, and never an exponent.
const decimal = (number, most = 4) =>
  number.toLocaleString("en", { maximumSignificantDigits: most, useGrouping: false });

// A difference of shares, in percentage points.
const points = (change) =>
  `${change < 0 ? "−" : "+"}${Math.abs(100 * change).toFixed(Math.abs(change) < 0.00995 ? 2 : 1)}`;

// "a, b and c", of strings or elements.
const listed = (items) =>
  items.map((item, at) => [at === 0 ? "" : at === items.length - 1 ? " and " : ", ", item]);

// Case, accents and the shape of an apostrophe or a dash do not matter.
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[‘’ʼ`]/g, "'")
    .replace(/[‐-―]/g, "-")
    .toLowerCase();

const slug = (text) => (text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-");
