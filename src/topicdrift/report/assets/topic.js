// One topic: its share, its words, its groups, its documents and its neighbours.

const STABLE = 0.8;
const FAINT = 0.02; // of the peak: a share that the chart cannot tell from 0
const successions = rowsOf(DATA.successions);

// A topic without events is called active throughout only if its chart shows that.
function unbrokenLife(rows, peak) {
  const unknown = rows.filter((row) => row.unknown).length;
  const faint = rows.filter((row) => row.share <= FAINT * peak.share).length;
  const of = (some) => `${some} of ${count(rows.length, "period")}`;
  if (!unknown && !faint) return "It is active in every period. ";
  return [
    "No birth or dormancy is listed for it",
    faint > 0 && `, though its share is next to nothing in ${of(faint)}`,
    unknown > 0 && `. In ${of(unknown)} there is too little text to tell whether it is present`,
    ". ",
  ];
}

function lifeStory({ events, rows, measured, peak }) {
  const verbs = { born: "was born", dormant: "fell dormant", returned: "returned" };
  const when = ({ date, earliest, latest }) =>
    earliest === latest ? `in ${date}` : `between ${earliest} and ${latest}`;
  const told = events.map(
    (row) => `${verbs[row.event]} ${when(row)}${isTentative(row) ? " (tentative)" : ""}`,
  );
  const active = measured.filter((row) => row.active);
  const unexplained = !told.length && active.length < rows.length;
  const late = measured.length < rows.length || (unexplained && !DATA.measuredAlike);
  let life = told.length > 0 && ["It ", listed(told), ". "];
  if (active.length === rows.length) life = unbrokenLife(measured, peak);
  else if (unexplained && !late) life = "An update found it already under way. ";
  else if (told.length > 4)
    life = `It comes and goes, and is active in ${active.length} of ${measured.length} periods. `;
  return [
    late &&
      `An update found it already under way, so it is measured from ${(active[0] ?? measured[0]).period}. `,
    life,
    `Its peak was ${percent(peak.share)}, in ${peak.period}`,
    measured.some((row) => row.share > peak.share) ? ", leaving out periods with few documents." : ".",
  ];
}

function topicHead(topic) {
  const place = bySize.indexOf(topic);
  const step = (other, text) => other && h("a", { href: addressOf(other) }, text);
  const [only] = topic.rows;
  const theme = hasThemes && themes.find((one) => one.topics.includes(topic));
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
        step(before, "‹ Larger"),
        `${place + 1} of ${topics.length} by size`,
        step(after, "Smaller ›"),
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
      topic.languages.map(([name, words]) => [h("dt", {}, name), h("dd", {}, wordList(words))]),
      topic.namer && [h("dt", {}, "Name"), h("dd", {}, "Model-made, by ", h("bdi", {}, topic.namer))],
      topic.whole && [h("dt", {}, "Split from"), h("dd", {}, "Topic ", h("bdi", {}, topic.whole))],
      theme && [h("dt", {}, "Theme"), h("dd", {}, themeLink(theme))],
      topic.stability !== null && [
        h("dt", {}, "Stability"),
        h(
          "dd",
          {},
          `${topic.stability.toFixed(2)} of 1. `,
          topic.stability >= STABLE
            ? "Another fit will very likely find it too."
            : "Another fit may split it, merge it or miss it.",
        ),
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

function thenAndNowSection(eras) {
  const ends = [eras[0], eras.at(-1)];
  const side = (era, at) => {
    const word = (text) =>
      h(ends[1 - at].leading.includes(text) ? "bdi" : "b", { dir: "auto" }, text);
    return h(
      "div",
      {},
      h("h3", {}, at ? "Last era " : "First era ", h("small", {}, era.span)),
      h(
        "p",
        {},
        era.leading.map((text, place) => [place > 0 && ", ", word(text)]),
      ),
    );
  };
  return section(
    "Its words, then and now",
    orderLine("Commonest first. Bold words are not among the other era’s."),
    h("div.ends", {}, ends.map(side)),
  );
}

// `side` is "earlier" for the topics that came before this one, or "later".
function kinColumn(topic, heading, side, otherwise) {
  const ofTopic = successions.filter(
    (link) => link[side === "earlier" ? "later" : "earlier"] === topic.topic,
  );
  const links = grouped(
    largest(ofTopic, (link) => link.similarity),
    (link) => byId[link[side]],
  );
  const about = (other) => {
    const [{ event, period, similarity }] = links.get(other);
    const who = (event === "born") === (side === "later") ? "that" : "this";
    const what = event === "born" ? "was born" : "fell dormant";
    return `similarity ${similarity.toFixed(2)} when ${who} topic ${what}, in ${period}`;
  };
  return ranking(heading, "The most similar first.", [...links.keys()], about, otherwise);
}

function relatedSection(topic) {
  const similarityTo = new Map(
    topic.related.filter(([, value]) => value > 0).map(([id, value]) => [byId[id], value]),
  );
  const about = (other) => {
    const value = similarityTo.get(other);
    return `similarity ${value.toFixed(2)}${value < DATA.weak ? ", which is weak" : ""}`;
  };
  const noElder = topic.birth
    ? `No topic active just before its birth in ${topic.birth.date} is like it.`
    : "It has no birth, and no topic that ended is like it.";
  const noHeir = topic.rows.at(-1).active
    ? "It is still active, and no newborn topic is like it."
    : "No topic active just after it fell dormant is like it.";
  return section(
    "Related topics",
    h(
      "div.columns",
      {},
      DATA.timed && [
        kinColumn(topic, "Predecessors", "earlier", noElder),
        kinColumn(topic, "Successors", "later", noHeir),
      ],
      ranking(
        "Similar words",
        "The most similar first.",
        [...similarityTo.keys()],
        about,
        "No other topic uses similar words.",
      ),
    ),
    note(
      "Similarity is 1 for the same words in the same proportions, and about 0 for unrelated topics. ",
      DATA.timed &&
        `A newborn topic is linked to the nearest one before it, and one that ends to the nearest after it, if their similarity is at least ${DATA.weak}. The two may live side by side.`,
    ),
  );
}

async function topicView(topic) {
  const details = await detailsOf(topic);
  const [share, words] = [DATA.charts.share, details.words];
  const changing = details.eras?.length > 1;
  return [
    topicHead(topic),
    share &&
      section(
        share.title,
        figure("share", titled(share, topic), topic.rows, { link: storyAddress }),
      ),
    topicStoriesSection(topic),
    topic.events.some(isWeighed) &&
      section("Events", eventTable("events", topic.events, "Earliest first."), evidenceNote()),
    examplesSection(topic, details),
    changing && thenAndNowSection(details.eras),
    section(words.title, figure("words", titled(words, topic), rowsOf(words.rows))),
    changing && erasSection(details.eras),
    DATA.groups && (await groupSections(topic, details)),
    topics.length > 1 && relatedSection(topic),
  ];
}
