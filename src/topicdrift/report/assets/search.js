// Finding topics by a word, a label or an id.

const COMPLETIONS = 4;
let wordIndex = null;

// Case and accents do not matter.
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

async function openIndex() {
  const { words, homes } = await unpack(DATA.index);
  return { words, homes, keys: words.map(folded) };
}

// How well each topic answers one term, as a map from topic to {score, reason}.
function matches(term, { words, homes, keys }) {
  const found = new Map();
  const places = (test) => keys.flatMap((key, at) => (test(key) ? at : []));
  const exact = places((key) => key === term);
  const meant = exact.length ? exact : places((key) => key.startsWith(term)).slice(0, COMPLETIONS);
  for (const place of meant) {
    for (let at = 0; at < homes[place].length; at += 2) {
      const [id, part] = homes[place].slice(at, at + 2);
      const reason = `${part}% of the uses of “${words[place]}”`;
      if (!found.has(byId[id])) found.set(byId[id], { score: part, reason });
    }
  }
  const begins = (text) =>
    folded(text)
      .split(/[\s,]+/)
      .some((word) => word.startsWith(term));
  for (const topic of topics) {
    const bonus =
      String(topic.topic) === term ? 1000 : 30 * begins(topic.label) + 5 * topic.terms.some(begins);
    const { score = 0, reason } = found.get(topic) ?? {};
    if (bonus) found.set(topic, { score: score + bonus, reason });
  }
  return found;
}

async function searchView(query) {
  const index = await (wordIndex ??= openIndex());
  const answers = folded(query)
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((term) => matches(term, index));
  const hits = (topic) => answers.flatMap((answer) => answer.get(topic) ?? []);
  // Topics that answer most terms: all of them if any does, though one may be a stop word.
  const most = Math.max(1, ...topics.map((topic) => hits(topic).length));
  const found = largest(
    topics.filter((topic) => hits(topic).length === most),
    (topic) => hits(topic).reduce((sum, hit) => sum + hit.score, 0),
  );
  const reasons = (topic) =>
    h(
      "small.reason",
      {},
      hits(topic)
        .flatMap((hit) => hit.reason ?? [])
        .join("; "),
    );
  return [
    h("h1", {}, `${found.length ? count(found.length, "topic") : "No topic"} for “${query}”`),
    found.length > 0 &&
      most < answers.length &&
      note("No topic has all of these words, so those with some are listed."),
    found.length
      ? topicTable(found, reasons)
      : note(
          "The model leaves out stop words and very rare words. Try another word, or the start of one.",
        ),
  ];
}
