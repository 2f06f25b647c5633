// The first view: what the corpus is about, and what changed.

const BRIEF = 5;
const differs = (row) => points(row.within) !== points(row.change);
function fromTo({ recent }) {
  const shares = `${percent(recent.before)} → ${percent(recent.after)}`;
  const why = recent.caveat && [". ", h("span.caveat", {}, `Note that ${recent.caveat}.`)];
  if (!differs(recent)) return [`${shares} (${points(recent.change)} points)`, why];
  return [`${points(recent.within)} points within groups; ${shares} overall`, why];
}
const recentSpans = DATA.change?.windows.map((window) => spanOf(...window));

// It claims no more than is so: a larger move may be unclear, or of a topic that is absent.
function largestMove(topic, sign) {
  const { within, before, after } = topic.recent;
  const larger = recentChanges.filter((row) => sign * row.within > sign * within);
  const [verb, noun] = sign > 0 ? ["rose", "rise"] : ["fell", "fall"];
  const claim = larger.every(trendOf) ? ` ${verb} most` : ` had the largest clear ${noun}`;
  const among = larger.some(trendOf) && ` of those ${sign > 0 ? "still active" : "active before"}`;
  const shares = `from ${percent(before)} to ${percent(after)}`;
  const size = differs(topic.recent)
    ? `${points(within)} points within groups (${shares} overall)`
    : shares;
  return [topicLink(topic), claim, among, `, ${size}`];
}

function overviewLede() {
  const [first] = bySize;
  if (topics.length === 1) return ["The model has a single topic, ", topicLink(first), "."];
  const lede = [
    "The largest topic is ",
    topicLink(first),
    `, with ${percent(first.share)} of the average document. `,
  ];
  const moves = [
    rising.length > 0 && largestMove(rising[0], 1),
    fading.length > 0 && largestMove(fading[0], -1),
  ].filter(Boolean);
  if (moves.length) {
    const both = moves.length > 1 && [", and ", moves[1]];
    const [earlier, later] = recentSpans.map((span) => h("span.whole", {}, span));
    lede.push("Between ", earlier, " and ", later, ", ", moves[0], both, ".");
  }
  return lede;
}

function themesSection() {
  const curve = (some) =>
    some[0].rows.map((row, at) => ({
      ...row,
      share: sumOf(some, (topic) => topic.rows[at].share),
    }));
  const item = (theme) => {
    const size = `${percent(theme.share)} · ${count(theme.topics.length, "topic")}`;
    const text = h("div", {}, themeLink(theme), h("small", {}, size));
    return h("li", {}, text, DATA.timed && sparkline({ rows: curve(theme.topics) }));
  };
  return section(
    count(themes.length, "theme"),
    orderLine("Ordered by their share of the average document, largest first."),
    h("ul.topics.themes", {}, themes.map(item)),
  );
}

const ORDERS = {
  Largest: `Ordered by share of the average document.`,
  Newest: `Firm births first, then tentative ones; of each, the latest first.`,
  Rising: `Ordered by the gain in share${WITHIN}.`,
  Fading: `Ordered by the loss of share${WITHIN}.`,
};

function changesSection() {
  const column = (heading, some, ...rest) =>
    ranking(heading, ORDERS[heading], some.slice(0, BRIEF), ...rest);
  const born = ({ birth, rows }) =>
    `born ${birth.date}${isTentative(birth) ? " (tentative)" : ""}${rows.at(-1).active ? "" : ", now dormant"}`;
  return section(
    "New, rising and fading",
    h(
      "div.columns",
      {},
      column("Newest", newest, born, "No topic was born in these periods."),
      column("Rising", rising, fromTo, "No topic rose clearly."),
      column("Fading", fading, fromTo, "No topic fell clearly."),
    ),
    note(
      `Shares in ${recentSpans.join(" → ")}. A topic is listed if its change is clear after correcting for many tests, and as rising only if it is still active. `,
      DATA.groups && "The mix of groups is held fixed, so that a new source is not a trend. ",
      areApart(recentChanges) && "No group is in both windows, so nothing could be tested. ",
      h("a", { href: "#changes" }, DATA.groups?.names === null ? "See all changes" : "Choose other windows"),
      ".",
    ),
  );
}

// A chart of many topics, a page at a time, from one of several [name, topics, order] lists.
function pagedFigure(key, chart, lists, size, about) {
  const options = lists.filter(([, some]) => some.length).map((list) => [list[0], list]);
  const choice = toggle(key, "Topics shown", options, ([, some]) => pages.turnTo(some));
  const pages = pager(`${key}-from`, "Topics", choice.chosen[1], size, draw);
  const line = orderLine();
  const drawn = figure(key, chart, [], { controls: [choice, pages, line], link: addressOf, about });
  function draw() {
    fill(line, topics.length > 1 && choice.chosen[2]);
    const [name, some] = choice.chosen;
    const part = some.length < topics.length && `${some.length} of ${count(topics.length, "topic")}`;
    const list = part ? `${name} (${part})` : pages.place() && name;
    drawn.show(sharesOf(pages.current()), holding(chart, list.toLowerCase(), pages.place()));
  }
  draw();
  return drawn;
}

function lifelinesSection() {
  const byAge = DATA.byAge.map((id) => byId[id]);
  const latest = (topic, event) => topic.events.findLast((row) => row.event === event);
  const having = (event) =>
    largest(
      byAge.filter((topic) => latest(topic, event)),
      (topic) => latest(topic, event).position,
    );
  const facts = [
    [having("born").length, "appeared after the first period"],
    [having("dormant").length, "fell dormant"],
    [having("returned").length, "came back"],
  ].filter(([number]) => number);
  const told = facts.map(([number, what], at) => `${at ? number : count(number, "topic")} ${what}`);
  const kinds = Object.entries({
    born: "Born",
    dormant: "Fell dormant",
    returned: "Came back",
  }).map(([event, name]) => [name, having(event), `The latest such event first.`]);
  const all = [
    "All topics",
    byAge,
    `Ordered by first period, then by when most used.`,
  ];
  // With many topics, the latest events come first; with few, all fit in one chart.
  const [lists, size] = topics.length > 60 ? [[...kinds, all], 40] : [[all], 60];
  const about = (row) => lifeStory(byId[row.topic]).flat(Infinity).filter(Boolean).join("");
  return section(
    told.length ? listed(told) : "No topic was born or fell dormant",
    pagedFigure("lifelines", DATA.charts.lifelines, lists, size, about),
  );
}

function documentsSection() {
  const [fullest] = largest(periods, (period) => period.documents);
  const thin = periods.filter((period) => period.thin).length;
  const partly = periods.filter((period) => period.partly_covered).map((period) => period.period);
  const gaps = periods.at(-1).position - periods[0].position + 1 - periods.length;
  return section(
    "Documents per period",
    h(
      "p.prose",
      {},
      `The count peaks at ${whole(fullest.documents)}, in ${fullest.period}. `,
      thin > 0 &&
        `Shares are rough in ${count(thin, "thin period")}, with fewer than ${count(DATA.thinLimit, "document")}. `,
      partly.length > 0 && ["The dates cover only part of ", listed(partly), ". "],
      gaps > 0 &&
        `Nothing is born or falls dormant in the ${count(gaps, "period")} with no documents. `,
      `The latest period, ${periods.at(-1).period}, is provisional: an update may revise it.`,
    ),
    figure("documents", DATA.charts.documents, periods),
  );
}

function overview() {
  const skipped =
    DATA.skipped > 0 && note(`${count(DATA.skipped, "more row")} had no usable text or date.`);
  const copies =
    DATA.copies > 0 && note(`${count(DATA.copies, "more row")} repeated another's text.`);
  const unassigned =
    DATA.unassigned > 0 &&
    note(`${percent(DATA.unassigned)} of the text belongs to no topic. Shares are of the rest.`);
  const lede = h("p.lede", {}, overviewLede());
  const remarks = [DATA.advice, DATA.widened].filter(Boolean).map((text) => note(text));
  const notes = [...remarks, unassigned, skipped, copies];
  const head = [h("h1", {}, DATA.title), lede, ...notes, leadingStoriesSection()];
  const lists = Object.entries({
    Largest: bySize,
    Newest: newest,
    Rising: rising,
    Fading: fading,
  }).map(([name, some]) => [name, some, ORDERS[name]]);
  const size = !DATA.timed ? 50 : narrow() ? 4 : innerWidth < 940 ? 8 : 9;
  const shares = pagedFigure("shares", DATA.charts.prevalence, lists, size);
  if (!DATA.timed) return [head, hasThemes && themesSection(), section("Topics by size", shares)];
  return [
    head,
    hasThemes && themesSection(),
    eventsSection(),
    topics.length > 1 && changesSection(),
    section("Shares over time", shares),
    lifelinesSection(),
    documentsSection(),
  ];
}
