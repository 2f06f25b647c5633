// The model as topics_page.py describes it, and the ways in which every view names a topic.

const periods = rowsOf(DATA.periods);
const topics = DATA.topics;
// Merged and hidden topics leave gaps among the ids.
const byId = {};
topics.forEach((topic, place) => (byId[topic.topic] = Object.assign(topic, { place })));

const eventsOf = grouped(rowsOf(await unpack(DATA.events)), (event) => event.topic);

for (const [id, rows] of grouped(rowsOf(await unpack(DATA.shares)), (row) => row.topic)) {
  // A topic that an update found late has no share in the periods before.
  const measured = rows.filter((row) => row.share !== null);
  const solid = measured.filter((row) => !row.thin);
  // A row has only its last event, and a wide period may hold several.
  const events = (eventsOf.get(id) ?? []).map((event) => {
    const at = rows.findIndex((row) => row.period === event.period);
    return { ...rows[at], ...event, at };
  });
  Object.assign(byId[id], {
    rows,
    measured,
    name: rows[0].label,
    events,
    birth: events.find((event) => event.event === "born"),
    peak: largest(solid.some((row) => row.active) ? solid : measured, (row) => row.share)[0],
  });
}

const isSubject = (topic) => topic.kind === "subject";
const bySize = largest(topics, (topic) => topic.share);

const themes = largest(
  [...grouped(bySize, (topic) => topic.theme)].map(([theme, some]) => ({
    theme,
    label: DATA.themes[theme],
    topics: some,
    share: sumOf(some, (topic) => topic.share),
  })),
  (theme) => theme.share,
);
// Themes of one topic each would only repeat the labels.
const hasThemes = themes.some((theme) => theme.topics.length > 1);

// Events without evidence, such as the published method's, are neither firm nor tentative.
const isTentative = (event) => event.firm === false;
const byBirth = largest(
  bySize.filter((topic) => topic.birth),
  (topic) => topic.birth.position,
);
const newest = largest(byBirth, (topic) => !isTentative(topic.birth));

const sharesOf = (some) => some.flatMap((topic) => topic.rows);
const addressOf = (row) => Number.isInteger(row.topic) && `#topic-${row.topic}`;
const topicLink = (topic) =>
  h(
    "a.topic",
    { href: addressOf(topic) },
    h("span.id", {}, topic.topic),
    "\u00a0",
    h("bdi", {}, topic.label),
    !isSubject(topic) && [" ", h("span.kind", { title: DATA.kinds[topic.kind] }, topic.kind)],
  );
const wordList = (words) => words.map((word, at) => [at > 0 && ", ", h("bdi", {}, word)]);

const themeLink = ({ theme, label }) => h("a", { href: `#theme-${theme}` }, h("bdi", {}, label));

// A table's column of topics. It sorts by id, which each link starts with.
const topicColumn = (topicOf, more = () => null) => ({
  name: "Topic",
  by: (item) => topicOf(item).topic,
  cell: (item) => [topicLink(topicOf(item)), more(item)],
});

// A chart of one topic says which, in its title and in the name of its file.
const titled = (chart, topic) => ({
  ...chart,
  title: `${chart.title}: topic ${topic.name}`,
  file: `topic ${topic.topic} ${chart.title} ${topic.label}`,
});

// The twin of `Timeline.span`.
function spanOf(first, last) {
  const [start, end] = [periods[first].period, periods[last].period];
  const [, from, to] =
    /^(\d{3,4})(?:-\d{3,4})? (?:\d{3,4}-)?(\d{3,4})$/.exec(`${start} ${end}`) ?? [];
  if (from && DATA.decades)
    return [...new Set([from, to].map((year) => `${year.slice(0, -1)}0s`))].join("–");
  if (from !== to) return `${from}–${to}`;
  return start === end ? start : `${start} to ${end}`;
}

// Of anything that has `rows` by period.
function sparkline(topic) {
  const solid = topic.rows.filter((row) => !row.thin);
  const span = solid.length > 1 ? solid : topic.rows;
  const [first, last] = [span[0].position, span.at(-1).position];
  const rows = span.filter((row) => row.share !== null);
  if (!rows.length) return h("svg.spark", { "aria-hidden": true });
  const top = Math.max(...rows.map((row) => row.share)) || 1;
  const x = (row) => ((100 * (row.position - first)) / (last - first)).toFixed(1);
  const line = rows.map((row) => `${x(row)},${(23 - (22 * row.share) / top).toFixed(1)}`).join("L");
  return h(
    "svg.spark",
    { viewBox: "0 0 100 24", preserveAspectRatio: "none", "aria-hidden": true },
    h("path.area", { d: `M${x(rows[0])},24L${line}L${x(rows.at(-1))},24Z` }),
    h("path.line", { d: `M${line}` }),
  );
}

// A short list of topics, each with a line about it.
function topicList(some, about, curves = DATA.timed) {
  const item = (topic) =>
    h(
      "li",
      {},
      h("div", {}, topicLink(topic), h("small", {}, about(topic))),
      curves && sparkline(topic),
    );
  return h("ul.topics", {}, some.map(item));
}

// A column of ranked topics, with a line on their order.
const ranking = (heading, order, some, about, otherwise) =>
  h(
    "div",
    {},
    h("h3", {}, heading),
    some.length ? [orderLine(order), topicList(some, about)] : note(otherwise),
  );
