// Saving a figure or its rows from the page.

function download(title, suffix, blob) {
  const name = title
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .slice(0, 60);
  const href = URL.createObjectURL(blob);
  h("a", { href, download: `${name}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function csvField(value) {
  if (typeof value !== "string") return value ?? "";
  // The apostrophe stops a spreadsheet from running the text as a formula.
  return `"${value.replace(/^(?=[\t\r]|\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

function csvOf(rows) {
  const names = Object.keys(rows[0] ?? {});
  const lines = [names, ...rows.map((row) => names.map((name) => row[name]))];
  const text = lines.map((fields) => `${fields.map(csvField).join(",")}\n`).join("");
  return new Blob([text], { type: "text/csv" });
}

async function svgOf(view) {
  // SVG is XML, which forbids control characters.
  const text = (await view.toSVG()).replace(/[\x00-\x08\x0b\x0c\x0e-\x1f]/g, "\ufffd");
  return new Blob([text], { type: "image/svg+xml" });
}

async function pngOf(view) {
  const canvas = await view.toCanvas(2.5);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
