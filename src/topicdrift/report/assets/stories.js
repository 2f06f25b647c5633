// Stories: the strongest on the overview, all of them on a timeline, and each on a page of its own.

const TIMELINE_ROWS = 40;
const stories = rowsOf(await unpack(DATA.stories.shown));
const storyById = new Map(stories.map((story) => [story.story, story]));
const byStory = async (text) => grouped(rowsOf(await unpack(text)), (row) => row.story);
const [storyCurves, storyGroups] = await Promise.all(
  [DATA.stories.curves, DATA.stories.groups].map(byStory),
);
const hasTimeline = "stories" in DATA.charts;
const periodPlaces = new Map(periods.map((one, at) => [one.period, at]));
let storyQuotations = null;

const storyAddress = (row) => Number.isInteger(row.story) && `#story-${row.story}`;
const storyLink = (story) => h("a", { href: storyAddress(story) }, h("bdi", {}, story.label));
const storyDates = ({ first, last }) => (first === last ? first : `${first} to ${last}`);
const storyFacts = (story) =>
  [count(story.documents, "document"), story.first && storyDates(story)].filter(Boolean).join(", ");
const STORY_ORDER = hasTimeline
  ? "The strongest first: those with most documents, and most concentrated in time."
  : "The strongest first: those with most documents that are alike.";

// The rows that the charts of story_charts.py draw.
const curveOf = ({ story, label, burst }) =>
  storyCurves.get(story).map((row) => ({ story, label, burst, ...row }));
const peakOf = (story) =>
  storyCurves.get(story.story).findLast((row, at) => !at || collator.compare(row.date, story.peak) <= 0);

// A word may be the start of a longer one. `matching` in findings/stories.py is the twin.
function storiesWith(query, some = stories) {
  const words = folded(query).split(/[\s,"“”]+/).filter(Boolean);
  const has = (story, word) => {
    story.text ??= ` ${folded([story.label, story.words, story.headline].join(" "))}`;
    return /^[a-z\d]/.test(word)
      ? story.text.split(word).slice(0, -1).some((before) => /[^\p{L}\p{N}]$/u.test(before))
      : story.text.includes(word);
  };
  return some.filter((story) => words.every((word) => has(story, word)));
}

function storyList(some, about = storyFacts) {
  const item = (story) =>
    h(
      "li",
      {},
      h(
        "div",
        {},
        storyLink(story),
        h("small", {}, about(story)),
        story.headline && h("p.headline", { dir: "auto" }, story.headline),
      ),
    );
  return h("ul.stories", {}, some.map(item));
}

function storyTable(key, some, size) {
  const told = (story) => [
    storyLink(story),
    hasTimeline && !story.burst && [" ", h("span.kind", {}, "no burst")],
    story.headline && h("p.headline", { dir: "auto" }, story.headline),
  ];
  const columns = [
    { name: "Story", by: (story) => story.label, cell: told },
    hasTimeline && {
      name: "Peak",
      by: (story) => story.peak,
      cell: (story) => h("span.date", {}, story.peak),
    },
    { name: "Documents", kind: "number", by: (story) => story.documents, cell: (story) => whole(story.documents) },
  ];
  return sortedTable(key, columns, some, { order: STORY_ORDER, size, nouns: "Stories" });
}

function leadingStoriesSection() {
  if (!stories.length) return DATA.stories.whyNone && note(DATA.stories.whyNone);
  const rising = rowsOf(DATA.stories.rising).map((row) => ({ ...storyById.get(row.story), ...row }));
  const gain = ({ now, before }) => `${count(now, "document")} now, ${whole(before)} before`;
  const column = (heading, order, list) => h("div", {}, h("h3", {}, heading), orderLine(order), list);
  return section(
    hasTimeline ? "The strongest stories, and what is rising now" : "The strongest stories",
    h(
      "div.columns",
      {},
      column("Strongest", "The strongest first.", storyList(stories.slice(0, BRIEF))),
      rising.length > 0 &&
        column(
          `Rising since ${rising[0].since}`,
          "Ordered by their gain over as many periods before.",
          storyList(rising.slice(0, BRIEF), gain),
        ),
    ),
    note(
      "A story is a small, specific matter beneath the topics. ",
      hasTimeline && !rising.length && "None is rising now. ",
      h("a", { href: "#stories" }, `See all ${whole(stories.length)}`),
      ".",
    ),
  );
}

function topicStoriesSection(topic) {
  const some = stories.filter((story) => story.topic === topic.topic);
  const href = addressWith({ stories: "", topic: topicChoice(topic) });
  return (
    some.length > 0 &&
    section(
      "Stories",
      storyTable("stories", some, BRIEF),
      hasTimeline && note(h("a", { href }, "See them on a timeline"), "."),
    )
  );
}

const topicChoice = (topic) => `${topic.topic} · ${topic.label}`;

// Two menus of periods, and buttons that halve or double the time between them.
function zoomControls(onchange) {
  const options = periods.map((one, at) => [one.period, at]);
  const ends = [
    menu("from", "From", options, 0, onchange),
    menu("until", "To", options, periods.length - 1, onchange),
  ];
  const range = () => ends.map((end) => end.chosen).sort((a, b) => a - b);
  const zoom = (name, factor) => {
    const onclick = () => {
      const [first, last] = range();
      const width = Math.min(periods.length, Math.ceil((last - first + 1) * factor));
      const start = Math.min(periods.length - width, Math.max(0, Math.round((first + last + 1 - width) / 2)));
      [start, start + width - 1].forEach((place, at) => {
        const select = ends[at].querySelector("select");
        select.selectedIndex = place;
        select.onchange();
      });
    };
    return h("button", { onclick }, name);
  };
  const element = h("div.set", {}, ends, zoom("Zoom in", 0.5), zoom("Zoom out", 2));
  element.hidden = periods.length < 2;
  return Object.assign(element, { range });
}

function storiesView() {
  const typed = h("input", { type: "search", value: asked().get("find") ?? "" });
  const any = (key, label, options) =>
    options.length > 1 && menu(key, label, [[`Any ${label.toLowerCase()}`, null], ...options], null, narrowed);
  const topic = any("topic", "Topic", topics.map((one) => [topicChoice(one), one.topic]));
  const group = any("by", "Group", [...groupNames].sort(collator.compare).map((name) => [name, name]));
  const zoom = hasTimeline && zoomControls(narrowed);
  const inView = (row) => {
    const [first, last] = zoom.range();
    return periodPlaces.get(row.period) >= first && periodPlaces.get(row.period) <= last;
  };
  const chosen = () =>
    storiesWith(typed.value).filter(
      (story) =>
        [story.topic, null].includes(topic ? topic.chosen : null) &&
        (!group?.chosen || storyGroups.get(story.story)?.some((row) => row.group === group.chosen)) &&
        (!zoom || inView(peakOf(story))),
    );

  const pages = pager("stories-from", "Stories", chosen(), TIMELINE_ROWS, draw);
  const empty = "No story matches. Try fewer words, or a wider choice.";
  const about = (row) => storyFacts(storyById.get(row.story));
  const line = orderLine("The strongest of those that peak in this time, in order of their peak.");
  const drawn =
    hasTimeline &&
    figure("timeline", DATA.charts.stories, [], { controls: [pages, line], link: storyAddress, about, empty });
  const list = h("div");
  function draw() {
    if (!drawn) return;
    const byPeak = largest(pages.current(), (story) => -peakOf(story).position);
    const [first, last] = zoom.range();
    const chart = holding(
      DATA.charts.stories,
      typed.value.trim() && `with “${typed.value.trim()}”`,
      topic && topic.chosen !== null && `topic ${topicChoice(byId[topic.chosen])}`,
      group?.chosen,
      last - first + 1 < periods.length && spanOf(first, last),
      pages.place(),
    );
    drawn.show(byPeak.flatMap(curveOf).filter(inView), chart);
  }
  function tabulate() {
    const some = chosen();
    fill(list, some.length ? storyTable("list", some, 20) : note(empty));
  }
  function narrowed() {
    pages.turnTo(chosen());
    firstPages(list);
    tabulate();
  }
  typed.oninput = () => {
    remember("find", ...(typed.value ? [typed.value] : []));
    narrowed();
  };
  draw();
  tabulate();
  const { total, bursts } = DATA.stories;
  return [
    h("h1", {}, `${whole(total)} ${total === 1 ? "story" : "stories"}`),
    h(
      "p.lede",
      {},
      "A story is a tight cluster of five or more documents on one matter. ",
      hasTimeline && `${whole(bursts)} of them ${bursts === 1 ? "is a burst" : "are bursts"}, concentrated in time beyond chance.`,
    ),
    stories.length < total &&
      note(`This page holds the ${whole(stories.length)} strongest. `, h("code", {}, "topicdrift stories"), " has all."),
    h("div.controls", {}, h("label.set", {}, h("span", {}, "Find"), typed), topic, group, zoom),
    drawn && section("Timeline", drawn),
    section("Headlines", list),
  ];
}

async function storyView(story) {
  const quoted = (await (storyQuotations ??= byStory(DATA.stories.quotations))).get(story.story);
  const mark = marker({ words: story.words.split(", "), stems: [] });
  const quote = ({ id, date, group, text }) =>
    h(
      "li",
      {},
      h(
        "div.quotation",
        {},
        h("div.facts", {}, date && h("b", {}, date), group && groupLink(group), id && h("span", {}, "id ", h("bdi", {}, id))),
        h("blockquote", { dir: "auto" }, mark(text)),
      ),
    );
  const shown = quoted ?? (story.headline ? [{ text: story.headline }] : []);
  const sources = storyGroups.get(story.story) ?? [];
  const source = ({ group, documents }) => [groupLink(group), ` (${whole(documents)})`];
  const fact = (name, ...content) => [h("dt", {}, name), h("dd", {}, content)];
  const chart = hasTimeline && {
    ...DATA.charts.story,
    title: `${DATA.charts.story.title}: story ${story.story} · ${story.label}`,
  };
  return [
    h("p.kicker", {}, h("span", {}, `Story ${story.story}`)),
    h("h1", {}, h("bdi", {}, story.label)),
    h(
      "p.lede",
      {},
      `It has ${storyFacts(story)}`,
      story.first !== story.last && `, and peaked at ${story.peak}`,
      ". ",
      hasTimeline &&
        (story.burst
          ? "It is a burst: concentrated in time beyond chance."
          : "It is no burst: chance, its sources or copies may account for its dates."),
    ),
    h(
      "dl.words",
      {},
      fact("Words", wordList(story.words.split(", "))),
      story.topic !== null && fact("Topic", topicLink(byId[story.topic])),
      sources.length > 0 &&
        fact("Groups", listed(sources.slice(0, 12).map(source)), sources.length > 12 && `, of ${sources.length}`),
    ),
    chart && section(DATA.charts.story.title, figure("curve", chart, curveOf(story))),
    shown.length > 0 &&
      section("Quotations", orderLine("The most central first."), h("ol.examples", {}, shown.map(quote))),
  ];
}
