// From what the reader types to words of the vocabulary, by the index of topics_page.py.

const COMPLETIONS = 4;

async function openIndex() {
  const { words, homes, stems, dropped } = await unpack(DATA.index);
  const keys = words.map(folded);
  const places = grouped([...keys.keys()], (at) => keys[at]);
  // The model counts "covid19" as "covid-19", and "covid" finds it too.
  keys.forEach((key, at) => {
    const [, name, number] = key.match(/^(\p{L}+)-(\d.*)$/u) ?? key.match(/^(\d+)-(\p{L})$/u) ?? [];
    for (const other of name ? [name + number, name] : [])
      if (!places.has(other) && /\p{L}/u.test(other)) places.set(other, [at]);
  });
  return {
    words,
    homes,
    keys,
    places,
    stems: stems.map(folded),
    dropped: new Set(dropped.map(folded)),
  };
}

// The query's terms: each a typed word, and the places in the vocabulary that it stands for.
function termsOf(query, { keys, places, stems, dropped }) {
  const known = (word) => places.has(word) && [{ word, places: places.get(word) }];
  const where = (list, test) => list.flatMap((key, at) => (test(key) ? at : []));
  function read(word, unfinished) {
    if (places.has(word)) return known(word);
    if (dropped.has(word) || (!/^\p{L}./u.test(word) && !UNSPACED.test(word))) return [];
    const rooted = where(
      stems,
      (stem) => word.startsWith(stem) && word.length - stem.length <= ENDING,
    );
    const begun = unfinished ? where(keys, (key) => key.startsWith(word)) : [];
    if (begun.length) return [{ word, places: begun.slice(0, COMPLETIONS), unfinished }];
    if (rooted.length)
      return [{ word, places: largest(rooted, (at) => stems[at].length).slice(0, 1) }];
    // One character out of a longer word or name shows nothing.
    const within = (key) => key.length > 1 && word.includes(key);
    const inside = UNSPACED.test(word) ? keys.filter(within) : [];
    return inside.length ? inside.flatMap(known) : [{ word, places: [] }];
  }
  const text = folded(query);
  const pieces = text.split(/[\s,"“”„«»]+/).filter(Boolean);
  function readPiece(piece, last) {
    const runs = runsOf(piece);
    const parts = runs.flatMap((run, at) =>
      read(run, last && at === runs.length - 1 && text.endsWith(run)),
    );
    // The model joins "co-operation". Others, such as "hivaids", are only rare spellings.
    const [joined] = known(runs.join("")) || [];
    const rarer = (part) => !(part.places[0] <= joined.places[0]);
    return joined && (!parts.length || parts.some(rarer)) ? [joined] : parts;
  }
  // A vocabulary that was given may have phrases, or words with marks in them.
  return (
    known(pieces.join(" ")) ||
    pieces.flatMap((piece, at) => known(piece) || readPiece(piece, at === pieces.length - 1))
  );
}
