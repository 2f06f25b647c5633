// One topic: its share, its words, its groups, its documents and its neighbours.

const documents = rowsOf(DATA.documents);
const LEAST_LIKENESS = 0.1;
const titled = (chart, topic) => ({ ...chart, title: `Topic ${topic.topic}: ${chart.title}` });

function lifeStory({ events, rows, measured, peak }) {
  const verbs = { born: "was born", dormant: "fell dormant", returned: "returned" };
  const told = events.map(
    (row) => `${verbs[row.event]} in ${row.period}${isTentative(row) ? " (tentative)" : ""}`,
  );
  const active = measured.filter((row) => row.active);
  const late = measured.length < rows.length || (!told.length && active.length < rows.length);
  let life = told.length > 0 && ["It ", listed(told), ". "];
  if (active.length === rows.length) life = "It is active in every period. ";
  else if (told.length > 4)
    life = `It comes and goes, and is active in ${active.length} of ${measured.length} periods. `;
  return [
    late &&
      `An update found it already under way, so it is measured from ${(active[0] ?? measured[0]).period}. `,
    life,
    `Its peak was ${percent(peak.share)}, in ${peak.period}.`,
  ];
}

function topicHead(topic) {
  const place = bySize.indexOf(topic);
  const step = (other, text) => other && h("a", { href: addressOf(other) }, text);
  const [only] = topic.rows;
  const [before, after] = [bySize[place - 1], bySize[place + 1]];
  const range =
    !DATA.timed && topics.length > 1
      ? ` (95% interval ${percent(only.low)} to ${percent(only.high)})`
      : "";
  return [
    h(
      "p.kicker",
      {},
      h("span", {}, `Topic ${topic.topic}`),
      h(
        "span.steps",
        {},
        step(before, before?.share < topic.share ? "‹ Subjects" : "‹ Larger"),
        `${place + 1} of ${topics.length}${isSubject(topic) ? " by size" : ""}`,
        step(after, after?.share > topic.share ? "Other kinds ›" : "Smaller ›"),
      ),
    ),
    h("h1", {}, h("bdi", {}, topic.label)),
    h(
      "p.lede",
      {},
      `It makes up ${percent(topic.share)} of the average document${range}, and is the main topic of ${count(topic.leading, "document")}. `,
      DATA.timed && lifeStory(topic),
    ),
    !isSubject(topic) &&
      note(`Its kind is “${topic.kind}”: it looks like ${DATA.kinds[topic.kind]}, not a subject.`),
    h(
      "dl.words",
      {},
      [h("dt", {}, "Commonest"), h("dd", {}, wordList(topic.terms))],
      topics.length > 1 && [h("dt", {}, "Distinctive"), h("dd", {}, wordList(topic.distinctive))],
      hasThemes && [h("dt", {}, "Theme"), h("dd", {}, h("bdi", {}, DATA.themes[topic.theme]))],
      topic.stability !== null && [
        h("dt", {}, "Stability"),
        h("dd", {}, `${topic.stability.toFixed(2)}, where 1 is full agreement between the runs`),
      ],
    ),
  ];
}

function erasSection(eras) {
  const field = (kind, name, words) =>
    h(`td.${kind}`, { "data-name": words.length ? name : undefined }, wordList(words));
  const row = (era) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, era.span),
      field("leading", "Leading", era.leading.slice(0, 8)),
      field("entering", "Entering", era.entering),
      field("leaving", "Leaving", era.leaving),
    );
  const head = ["Periods", "Leading", "Entering", "Leaving"].map((name) =>
    h("th", { scope: "col" }, name),
  );
  const { words, factor } = DATA.turnover;
  return section(
    "Words entering and leaving",
    h("table.eras", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, eras.map(row))),
    note(
      `A word enters or leaves when it joins or drops out of the top ${words}, and its rate changes at least ${factor}-fold and by more than chance.`,
    ),
  );
}

// A chart with a panel for each chosen group.
function pickedFigure(chart, names, length, rowsFor) {
  const chosen = names.slice(0, length);
  const controls = groupPicker(names, chosen, (others) => drawn.show(rowsFor(others)));
  const drawn = figure(chart, rowsFor(chosen), { controls });
  return drawn;
}

function groupSections(topic, details) {
  const wordings = grouped(rowsOf(details.wording), "group");
  const favouring = peculiar(usesOf(topic))
    .slice(0, 4)
    .map((use) => [h("bdi", {}, use.group), ` (${percent(use.share)})`]);
  const wordingRows = (names) => names.flatMap((name) => wordings.get(name));
  const shareRows = (names) => comparisonRows(topic, details.cellShares, names);
  return [
    section(
      "Who uses it",
      h(
        "p.prose",
        {},
        favouring.length
          ? ["It has clearly more than its usual share in ", listed(favouring), "."]
          : "No group clearly uses it more than the corpus does.",
      ),
      DATA.timed &&
        pickedFigure(titled(DATA.charts.comparison, topic), mainGroups(topic), 3, shareRows),
    ),
    section(
      "How each group words it",
      wordings.size
        ? pickedFigure(
            titled(DATA.charts.wording, topic),
            [...wordings.keys()],
            narrow() ? 4 : 5,
            wordingRows,
          )
        : note("No group writes enough on this topic to show its wording."),
    ),
  ];
}

function examplesSection(details) {
  const examples = rowsOf(details.examples);
  const byPeriod = grouped(examples, "period");
  const best = (era) => {
    const own = periods
      .slice(era.first, era.last + 1)
      .flatMap(({ period }) => byPeriod.get(period) ?? []);
    return largest(own, (example) => example.score).slice(0, 1);
  };
  const item = (example) => {
    const { id, group, excerpt } = documents[example.document];
    const facts = [
      DATA.timed && h("b", {}, example.period),
      group && h("bdi", {}, group),
      h("span", {}, "id ", h("bdi", {}, id)),
      h("span", {}, `${percent(example.share)} of ${example.quoted ? "the passage" : "the document"}`),
      excerpt && !example.quoted && h("span", {}, "its opening"),
    ];
    return h(
      "li",
      {},
      h("div.facts", {}, facts),
      excerpt && h("blockquote", { dir: "auto" }, excerpt),
    );
  };
  const chosen = DATA.timed ? details.eras.flatMap(best) : examples;
  const list = h("ol.examples", {}, chosen.map(item));
  const choices = [
    ["A few through time", chosen],
    ["The best of each period", [...byPeriod.values()].map(([first]) => first)],
    ...byPeriod,
  ];
  const hasText = (example) => documents[example.document].excerpt;
  const quotations = examples.filter((example) => example.quoted);
  const quotes = quotations.some(hasText);
  return section(
    quotes ? "Quotations" : "Typical documents",
    DATA.timed &&
      h(
        "div.controls",
        {},
        menu("Show", choices, chosen, (some) => fill(list, some.map(item))),
      ),
    list,
    note(
      quotations.length > 0 &&
        "A passage is the part of a document that is most about the topic. Its percentage says how much of its wording points to the topic. ",
      examples.some((example) => hasText(example) && !example.quoted) &&
        "A long document may reach the topic only after its opening. ",
      documents.some((one) => one.excerpt)
        ? !examples.every(hasText) &&
            "A document has only its id if no passage of it plainly shows the topic, or to keep the page small."
        : "This report holds no document text.",
    ),
  );
}

function relatedSection(topic) {
  const likeness = new Map(
    topic.related.filter(([, value]) => value > 0).map(([id, value]) => [byId[id], value]),
  );
  const [elder, value] = topic.predecessor ?? [];
  const descent = topic.predecessor &&
    topic.birth && [
      `Of the topics active just before its birth in ${topic.birth.period}, the nearest was `,
      topicLink(byId[elder]),
      ` (likeness ${value.toFixed(2)})`,
      value < LEAST_LIKENESS ? ", and the two have next to nothing in common." : ".",
    ];
  return section(
    "Related topics",
    descent && h("p.prose", {}, descent),
    likeness.size
      ? topicList([...likeness.keys()], (other) => `likeness ${likeness.get(other).toFixed(2)}`)
      : note("No other topic uses like words."),
    note(
      "Likeness is 1 for the same words in the same proportions, and about 0 for unrelated topics.",
    ),
  );
}

async function topicView(topic) {
  const [details] = await Promise.all([unpack(DATA.details[topic.topic]), withGroups()]);
  const [share, words] = [DATA.charts.share, details.words];
  return [
    topicHead(topic),
    share && section(share.title, figure(titled(share, topic), topic.rows)),
    topic.events.some(isWeighed) && section("Events", eventTable(topic.events), evidenceNote()),
    section(words.title, figure(titled(words, topic), rowsOf(words.rows))),
    details.eras?.length > 1 && erasSection(details.eras),
    DATA.groups && groupSections(topic, details),
    examplesSection(details),
    topics.length > 1 && relatedSection(topic),
  ];
}
