// Finding topics and stories by words, a label or an id, and groups by their names.

const STRONG = 25; // score from which a topic is listed though it lacks some of the words
let wordIndex = null;

// How well each topic answers one term, as a map from topic to {score, reason}.
function matches({ word, places, unfinished }, { words, homes }) {
  const found = new Map();
  for (const place of places) {
    for (let at = 0; at < homes[place].length; at += 2) {
      const [id, part] = homes[place].slice(at, at + 2);
      const reason = `${part}% of the uses of “${words[place]}”`;
      if (!found.has(byId[id])) found.set(byId[id], { score: part, reason });
    }
  }
  const has = (text) =>
    [...runsOf(folded(text)), ...folded(text).split(/[\s,]+/)].some((run) =>
      unfinished ? run.startsWith(word) : run === word,
    );
  for (const topic of topics) {
    const bonus = 30 * has(topic.label) + 5 * topic.terms.some(has);
    const { score = 0, reason } = found.get(topic) ?? {};
    if (bonus) found.set(topic, { score: score + bonus, reason });
  }
  return found;
}

async function searchView(query) {
  const [, kind = "topic", id] = /^\s*(?:(topic|story|theme)[\s_-]*)?#?(\d+)\s*$/.exec(folded(query)) ?? [];
  const index = await (wordIndex ??= openIndex());
  // With an id, "topic" is no word to look for.
  const terms = id && /\p{L}/u.test(query) ? [] : termsOf(query, index);
  const theme = kind === "theme" && themes.find((one) => one.theme === Number(id));
  const answers = terms.map((term) => matches(term, index));
  const hits = (topic) => answers.flatMap((answer) => answer.get(topic) ?? []);
  const spaced = (text) => ` ${runsOf(folded(text)).join(" ")} `;
  const phrase = spaced(query);
  const named = (topic) =>
    (kind === "topic" && topic.topic === Number(id)) || theme?.topics?.includes(topic)
      ? 2
      : Number(phrase.trim() !== "" && spaced(topic.label).includes(phrase));
  const most = Math.max(1, ...topics.map((topic) => hits(topic).length));
  const score = (topic) => hits(topic).length * sumOf(hits(topic), (hit) => hit.score);
  const answering = topics.filter(
    (topic) => named(topic) || hits(topic).length === most || score(topic) >= STRONG,
  );
  const found = largest(
    largest(answering, score),
    (topic) => named(topic) === 2 || (terms.length !== 1 && named(topic)),
  );
  const reasons = (topic) =>
    h(
      "small.reason",
      {},
      hits(topic)
        .flatMap((hit) => hit.reason ?? [])
        .join("; "),
    );
  const alike = namesLike(groupNames, query.replace(/["“”]/g, ""));
  const told = kind === "story" ? [storyById.get(Number(id)) ?? []].flat() : storiesWith(query);
  if (kind === "story" && told.length)
    return [h("h1", {}, `Story ${id}`), storyTable("stories", told, 10)];
  const order =
    "Ordered by how many of the words a topic has, its part of their uses, and its label.";
  return [
    h(
      "h1",
      {},
      `${found.length ? count(found.length, "topic") : "No topic"} for “${query.replace(/^["“](.*)["”]$/, "$1")}”`,
    ),
    alike.length > 0 &&
      h(
        "p.prose",
        {},
        "Groups: ",
        listed(alike.slice(0, 8).map(groupLink)),
        alike.length > 8 && ` (of ${alike.length})`,
      ),
    found.length > 0 &&
      most < answers.length &&
      note("No topic has all of these words, so those with some are listed."),
    found.length
      ? topicTable("found", found, order, reasons)
      : note(
          "The model leaves out stop words, numbers and very rare words. Try another word, or the start of one.",
        ),
    await frequencySection(terms, index),
    told.length > 0 && section("Stories", storyTable("stories", told, 10)),
  ];
}
