// Tables that sort by a column's heading.

const collator = new Intl.Collator(undefined, { numeric: true });

function ascending(a, b) {
  if (a === null || b === null) return (a !== null) - (b !== null);
  return typeof a === "string" ? collator.compare(a, b) : a - b;
}

// A column has a `name`, a `cell(item)`, perhaps classes in `kind`, and `by(item)` if it sorts.
// Numbers sort largest first, and a second click reverses. `order` says how `items` come.
function sortedTable(key, columns, items, { order, size = Infinity, nouns = "Rows" } = {}) {
  columns = columns.filter(Boolean);
  const tag = (name, { kind }) => (kind ? `${name}.${kind}` : name);
  const falling = (column) => column.kind?.includes("number") && !column.rising;
  let [, minus, wanted] = /^(-?)(.*)/s.exec(asked().get(`${key}-sort`) ?? "");
  let chosen = columns.find((column) => column.by && slug(column.name) === wanted);
  let descending = minus === "-";

  function sorted() {
    if (!chosen) return items;
    const sign = falling(chosen) ? -1 : 1;
    const rows = [...items].sort((a, b) => sign * ascending(chosen.by(a), chosen.by(b)));
    return descending === !!falling(chosen) ? rows : rows.reverse();
  }
  const heads = columns.map((column) => {
    const onclick = () => {
      descending = column === chosen ? !descending : !!falling(column);
      chosen = column;
      remember(`${key}-sort`, `${descending ? "-" : ""}${slug(column.name)}`);
      pages.turnTo(sorted());
    };
    const text = column.by
      ? h("button.sort", { "aria-label": column.name }, column.name)
      : column.name;
    return h(tag("th", column), { scope: "col", ...(column.by && { onclick }) }, text);
  });
  // A phone has no room for the `roomy` columns, so it shows their numbers under the first.
  const roomy = columns.filter((column) => column.kind?.includes("number.roomy"));
  const tucked = (item) =>
    roomy.length > 0 &&
    h(
      "small.tucked",
      {},
      roomy.map(({ name, cell }) => h("span", { "data-column": name, "data-value": cell(item) ?? "–" })),
    );
  const [body, line] = [h("tbody"), h("p.order")];
  function draw() {
    const direction = descending ? "descending" : "ascending";
    const cells = (item) =>
      columns.map((column, at) => {
        const attributes = { "data-column": column.name };
        return h(tag("td", column), attributes, column.cell(item), at === 0 && tucked(item));
      });
    fill(
      body,
      pages.current().map((item) => h("tr", {}, cells(item))),
    );
    heads.forEach((head, at) => {
      if (columns[at] === chosen) head.setAttribute("aria-sort", direction);
      else head.removeAttribute("aria-sort");
    });
    fill(line, chosen ? `Ordered by ${chosen.name.toLowerCase()}, ${direction}.` : order);
  }
  const pages = pager(`${key}-from`, nouns, sorted(), size, draw);
  draw();
  const table = h("table", {}, h("thead", {}, h("tr", {}, heads)), body);
  return h("div.sorted", {}, h("div.controls", {}, line, pages), table);
}

const PROPORTIONS =
  /^(share|low|high|usual|overall|before|after|change|within(_low|_high)?|probability)$/;

function plainValue(name, value) {
  if (typeof value !== "number") return String(value ?? "");
  if (name === "p" || name === "q") return value < 0.001 ? "<0.001" : decimal(value, 2);
  if (!PROPORTIONS.test(name)) return Number.isInteger(value) ? String(value) : decimal(value);
  return value > 0 && value < 1e-5 ? "<0.001%" : `${decimal(100 * value, 3)}%`;
}

// Rows of plain values, in a frame that scrolls.
function plainTable(key, title, rows, names = Object.keys(rows[0] ?? {})) {
  const columns = names.map((name) => ({
    name: name.replaceAll("_", " "),
    kind: rows.some((row) => typeof row[name] === "number") ? "number" : "",
    by: (row) => row[name],
    cell: (row) => plainValue(name, row[name]),
  }));
  const element = sortedTable(key, columns, rows, { size: 200 });
  element.lastChild.classList.add("wraps");
  const frame = { tabindex: 0, role: "group", "aria-label": title };
  element.append(h("div.scrolls", frame, element.lastChild));
  return element;
}
