// Saving a figure or its rows from the page.

function download(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function csvField(value) {
  if (typeof value !== "string") return value ?? "";
  // The apostrophe stops a spreadsheet from running the text as a formula.
  const guarded = /^-\d+(\.\d+)?$/.test(value)
    ? value
    : value.replace(/^(?=[\t\r]|\s*[=+\-@])/, "'");
  return `"${guarded.replaceAll('"', '""')}"`;
}

function csvOf(rows) {
  const names = Object.keys(rows[0] ?? {});
  const lines = [names, ...rows.map((row) => names.map((name) => row[name]))];
  const text = lines.map((fields) => `${fields.map(csvField).join(",")}\n`).join("");
  // Excel takes a text file for UTF-8 only if it has a byte-order mark.
  return new Blob(["\ufeff", text], { type: "text/csv;charset=utf-8" });
}

async function svgOf(view) {
  // SVG is XML, which forbids these characters.
  const text = (await view.toSVG()).replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
  return new Blob([text], { type: "image/svg+xml" });
}

async function pngOf(view) {
  const canvas = await view.toCanvas(2.5);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

// File systems take 255 bytes.
function shortened(name) {
  const letters = [...name];
  while (new Blob(letters).size > 200) letters.pop();
  return letters.join("");
}

// A chart's `file` is the name to save it under, where its title is not.
function saveButtons(chart, rows) {
  const drawn = (make) => async () => {
    const { view, finalize } = await vegaEmbed(h("div"), standalone(chart, rows), EMBEDDING);
    return make(view).finally(finalize);
  };
  const makers = { svg: drawn(svgOf), png: drawn(pngOf), csv: () => csvOf(tableOf(chart, rows)) };
  const stem = shortened(slug(chart.file ?? chart.title));
  return Object.entries(makers).map(([suffix, make]) => {
    const onclick = async () => download(`${stem}.${suffix}`, await make());
    const name = suffix.toUpperCase();
    const label = { "aria-label": `Save as ${name}: ${chart.title}` };
    return rows.length > 0 && h("button", { onclick, ...label }, name);
  });
}
