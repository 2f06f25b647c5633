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
  const [body, line] = [h("tbody"), h("p.order")];
  function draw() {
    const direction = descending ? "descending" : "ascending";
    const cells = (item) => columns.map((column) => h(tag("td", column), {}, column.cell(item)));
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

// Rows of plain values, in a frame that scrolls.
function plainTable(key, title, rows, names = Object.keys(rows[0] ?? {})) {
  const columns = names.map((name) => ({
    name: name.replaceAll("_", " "),
    kind: rows.some((row) => typeof row[name] === "number") ? "number" : "",
    by: (row) => row[name],
    cell: (row) => String(row[name] ?? ""),
  }));
  const element = sortedTable(key, columns, rows, { size: 200 });
  const frame = { tabindex: 0, role: "group", "aria-label": title };
  element.append(h("div.scrolls", frame, element.lastChild));
  return element;
}
