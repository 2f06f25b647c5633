// How many documents hold the words of a search, whatever their topics.

const MOST_CURVES = 4;
let frequencies = null;

// The twin of `count_intervals`.
function wilson(held, documents) {
  const [share, t] = [held / documents, 1.959964 ** 2 / documents];
  const half = Math.sqrt(t * (share * (1 - share) + t / 4));
  const [low, high] = [-half, half].map((step) => (share + t / 2 + step) / (1 + t));
  return { share, low: held ? low : 0, high: Math.min(high, 1) };
}

// `counts` is one list of `word_frequencies` in word_index.py.
function frequencyRows(word, counts) {
  const held = periods.map(() => 0);
  for (let at = 0, place = -1; at < counts.length; at += 2)
    held[(place += counts[at] + 1)] = counts[at + 1];
  return periods.map(({ period, position, documents, thin }, at) =>
    rounded({ word, period, position, documents: held[at], ...wilson(held[at], documents), thin }),
  );
}

async function frequencySection(terms, { words }) {
  const places = [...new Set(terms.flatMap((term) => term.places.slice(0, 1)))];
  if (!places.length) return null;
  const { pairs, counts } = await (frequencies ??= unpack(DATA.frequencies));
  const phrase = pairs.findIndex((pair) => String(pair) === String(places));
  const wanted = places.map((place) => [words[place], counts[pairs.length + place]]);
  if (phrase >= 0) wanted.unshift([places.map((place) => words[place]).join(" "), counts[phrase]]);
  const known = wanted.filter(([, some]) => some).slice(0, MOST_CURVES);
  const curves = known.map(([word, some]) => frequencyRows(word, some));
  const total = sumOf(periods, (one) => one.documents);
  const told = (rows) => {
    const held = sumOf(rows, (row) => row.documents);
    return ["“", h("bdi", {}, rows[0].word), `” is in ${count(held, "document")} (${percent(held / total)}). `];
  };
  const chart = DATA.timed && holding(DATA.charts.frequency, ...known.map(([word]) => word));
  return section(
    "Plain word counts",
    h("p.prose", {}, curves.map(told)),
    chart && curves.length > 0 && figure("frequency", chart, curves.flat()),
    (known.length < wanted.length || (places.length > 1 && phrase < 0)) &&
      note("For rarer words and phrases, run ", h("code", {}, "topicdrift frequency"), "."),
  );
}
