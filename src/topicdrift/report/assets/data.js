// Reading what shell.py put into the page.

const DATA = JSON.parse(document.getElementById("data").textContent);

function rowsOf(columns) {
  const names = Object.keys(columns);
  return (columns[names[0]] ?? []).map((_, at) => {
    const row = {};
    for (const name of names) row[name] = columns[name][at];
    return row;
  });
}

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const opener = new DecompressionStream("deflate");
  return new Response(new Response(bytes).body.pipeThrough(opener)).json();
}

function grouped(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

const largest = (items, size) => [...items].sort((a, b) => size(b) - size(a));
const sumOf = (items, size) => items.reduce((sum, item) => sum + size(item), 0);

// To the four digits of `columns` in shell.py.
const rounded = (row) =>
  Object.fromEntries(
    Object.entries(row).map(([name, value]) => [
      name,
      typeof value === "number" && value % 1 ? Number(value.toPrecision(4)) : value,
    ]),
  );
