// A chart at the width it has, with its key, caption, table of numbers and downloads.

// Columns that only place a mark.
const PLACING = ["position", "event_from", "event_to"];

// A chart whose title and file say which part of all its rows it has. Blank `parts` are left out.
function holding(chart, ...parts) {
  const said = parts.filter(Boolean).join(", ");
  if (!said) return chart;
  const title = `${chart.title}${chart.title.includes(": ") ? ";" : ":"} ${said}`;
  return { ...chart, title, file: chart.file && `${chart.file} ${said}` };
}

// A drawing's table is its named columns, of the rows that are not only strokes.
function tableOf({ design }, rows) {
  const names = design.usermeta?.numbers;
  if (!names) return rows;
  const picked = (row) => Object.fromEntries(names.map((name) => [name, row[name]]));
  return rows.filter((row) => row[names[0]] !== null).map(picked);
}

// Returns a <figure>, whose `show(rows, chart)` draws others. `key` names its settings in the
// address, `link(row)` gives a click's target, and `about(row)` says in words what a row shows.
// `headLink(row)` gives the target of a column's head.
function figure(key, chart, rows, options = {}) {
  const { controls, link, headLink, about, empty = "There is nothing to draw." } = options;
  const plot = h("div.plot", { role: "img", "aria-busy": true });
  const [frame, signs, caption, numbers] = ["frame", "signs", "caption", "numbers"].map((name) =>
    h(`div.${name}`),
  );
  const target = (item) =>
    item?.datum && (item.mark.name === "heads_marks" ? headLink : link)?.(item.datum);
  let view = null;
  let room = 0;
  let requests = 0;

  function draw() {
    const mine = ++requests;
    plot.setAttribute("aria-busy", true);
    inTurn(async () => {
      if (mine !== requests || !room || !plot.isConnected) return;
      await embed().finally(() => mine === requests && plot.setAttribute("aria-busy", false));
    });
  }

  async function embed() {
    plot.style.minHeight = `${plot.offsetHeight}px`;
    view?.finalize();
    const holder = h("div", { "aria-hidden": true });
    fill(plot, holder);
    for (const overlay of frame.querySelectorAll(".pinned, .stops")) overlay.remove();
    if (rows.length) {
      ({ view } = await vegaEmbed(holder, inPage(chart, rows, room), EMBEDDING));
      view.addEventListener("click", (_, item) => {
        if (!touching && target(item)) location.hash = target(item);
      });
      view.addEventListener("pointerover", (_, item) =>
        plot.classList.toggle("link", !touching && !!target(item)),
      );
      if (chart.design.usermeta?.pinned) frame.prepend(pinnedHead(plot, headLink) ?? "");
      if (link || about) frame.append(rowStops(plot, options, !chart.design.facet));
    } else fill(holder, note(empty));
    plot.style.minHeight = "";
  }

  plot.onclick = (event) => {
    const item = touching && nearestItem(plot, event);
    if (item) showTooltip(event, item.tooltip, target(item));
  };
  const watcher = new ResizeObserver(() => {
    if (room && !plot.isConnected) {
      watcher.disconnect();
      view?.finalize();
    } else if (Math.abs(plot.clientWidth - room) > 4) {
      room = plot.clientWidth;
      draw();
    }
  });
  watcher.observe(plot);

  let tabled = asked().has(`${key}-numbers`);
  const opener = h("button", {}, "Table of numbers");
  opener.onclick = () => {
    tabled = !tabled;
    remember(`${key}-numbers`, ...(tabled ? [1] : []));
    tabulate();
  };
  function tabulate() {
    opener.setAttribute("aria-expanded", tabled);
    if (!tabled) return fill(numbers);
    const tabulated = tableOf(chart, rows);
    const filled = (name) => !PLACING.includes(name) && tabulated.some((row) => row[name] !== null);
    const names = Object.keys(tabulated[0] ?? {}).filter(filled);
    fill(numbers, plainTable(`${key}-numbers`, chart.title, tabulated, names));
  }
  function describe() {
    plot.setAttribute("aria-label", rows.length ? `${chart.title}. ${chart.note}` : empty);
    fill(signs, keyOf(chart));
    fill(caption, chart.note);
    fill(saves, opener, saveButtons(chart, rows));
    tabulate();
  }
  const saves = h("div.saves");
  describe();

  const element = h(
    "figure",
    {},
    controls && h("div.controls", {}, controls),
    signs,
    fill(frame, plot),
    h("figcaption", {}, caption, saves, numbers),
  );
  element.show = (others, other = chart) => {
    if (rows.length) firstPages(numbers);
    [rows, chart] = [others, other];
    describe();
    draw();
  };
  return element;
}
