// The first view: what the corpus is about, and what changed.

const BRIEF = 5;
const fromTo = (topic) => `${percent(topic.before)} → ${percent(topic.after)}`;

function overviewLede() {
  const [first] = bySize;
  if (topics.length === 1) return ["The model has a single topic, ", topicLink(first), "."];
  const lede = [
    `The largest ${topics.every(isSubject) || !isSubject(first) ? "topic" : "subject"} is `,
    topicLink(first),
    `, with ${percent(first.share)} of the average document. `,
  ];
  const move = (topic) => `, from ${percent(topic.before)} to ${percent(topic.after)}`;
  const [riser, fader] = [rising.find(isSubject), fading.find(isSubject)];
  const moves = [
    riser && [topicLink(riser), " rose most sharply", move(riser)],
    fader && [topicLink(fader), " fell most sharply", move(fader)],
  ].filter(Boolean);
  if (moves.length) {
    const both = moves.length > 1 && [", and ", moves[1]];
    const [earlier, later] = [DATA.change.earlier, DATA.change.later].map((span) =>
      h("span.whole", {}, span),
    );
    lede.push("Between ", earlier, " and ", later, ", ", moves[0], both, ".");
  }
  return lede;
}

function changesSection() {
  const column = (heading, some, about, otherwise) =>
    h(
      "div",
      {},
      h("h3", {}, heading),
      some.length ? topicList(some.slice(0, BRIEF), about) : note(otherwise),
    );
  const { earlier, later } = DATA.change;
  return section(
    "New, rising and fading",
    h(
      "div.columns",
      {},
      column(
        "Newest",
        newest,
        ({ birth }) => `born ${birth.period}${isTentative(birth) ? " (tentative)" : ""}`,
        "No topic was born in these periods.",
      ),
      column("Rising", rising, fromTo, "No topic rose clearly."),
      column("Fading", fading, fromTo, "No topic fell clearly."),
    ),
    note(
      `Shares in ${earlier} → ${later}. A topic is listed if the two 95% intervals do not overlap.`,
    ),
  );
}

// A chart of many topics, a page at a time, from one of several [name, topics] lists.
function pagedFigure(chart, lists, size) {
  lists = lists.filter(([, some]) => some.length);
  const pages = pager("Topics", lists[0][1], size, () => drawn.show(sharesOf(pages.current())));
  const choices = topics.length > 1 && toggle("Topics shown", lists, pages.turnTo);
  const drawn = figure(chart, sharesOf(pages.current()), {
    controls: [choices, pages],
    link: addressOf,
  });
  return drawn;
}

function lifelinesSection() {
  const byAge = DATA.byAge.map((id) => byId[id]);
  const latest = (topic, event) => topic.events.findLast((row) => row.event === event);
  const having = (event) =>
    ranked(
      byAge.filter((topic) => latest(topic, event)),
      (topic) => latest(topic, event).position,
    );
  const facts = [
    [having("born").length, "appeared after the first period"],
    [having("dormant").length, "fell dormant"],
    [having("returned").length, "came back"],
  ].filter(([number]) => number);
  const told = facts.map(([number, what], at) => `${at ? number : count(number, "topic")} ${what}`);
  const kinds = [
    ["Born", having("born")],
    ["Fell dormant", having("dormant")],
    ["Came back", having("returned")],
  ];
  const all = ["All topics", byAge];
  // With many topics, the latest events come first; with few, all fit in one chart.
  const [lists, size] = topics.length > 60 ? [[...kinds, all], 40] : [[all], 60];
  return section(
    told.length ? listed(told) : "No topic was born or fell dormant",
    pagedFigure(DATA.charts.lifelines, lists, size),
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
    figure(DATA.charts.documents, periods),
  );
}

function overview() {
  const skipped =
    DATA.skipped > 0 && note(`${count(DATA.skipped, "more row")} had no usable text or date.`);
  const head = [h("h1", {}, DATA.title), h("p.lede", {}, overviewLede()), skipped];
  if (!DATA.timed) {
    return [
      head,
      section("Topics by size", pagedFigure(DATA.charts.prevalence, [["Largest", bySize]], 50)),
    ];
  }
  const lists = [
    ["Largest", bySize],
    ["Newest", newest],
    ["Rising", rising],
    ["Fading", fading],
  ];
  return [
    head,
    eventsSection(),
    section(
      "Shares over time",
      pagedFigure(DATA.charts.prevalence, lists, narrow() ? 4 : innerWidth < 940 ? 8 : 9),
    ),
    topics.length > 1 && changesSection(),
    lifelinesSection(),
    documentsSection(),
  ];
}
