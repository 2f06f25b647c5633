// The twin of `trends` for any two windows, from the sums of period_sums.py.

const periodSums = DATA.change && (await unpack(DATA.change.sums));
const PRECISION = 2 ** -23; // to which shares are stored

// Student's t beyond ±t. With t = √ν tan θ its density is cos^(ν − 1) θ, which Simpson's rule sums.
function tailOf(t, freedom) {
  const beyond = (from) => {
    const step = Math.min(Math.PI / 2 - from, 10 / Math.sqrt(freedom)) / 400;
    let sum = 0;
    for (let at = 0; at <= 400; at++) {
      const weight = at % 400 === 0 ? 1 : at % 2 ? 4 : 2;
      sum += weight * Math.abs(Math.cos(from + at * step)) ** (freedom - 1);
    }
    return sum * step;
  };
  return beyond(Math.atan(Math.abs(t) / Math.sqrt(freedom))) / beyond(0);
}

const criticalValues = new Map();
function criticalValue(freedom) {
  if (!criticalValues.has(freedom)) {
    let [low, high] = [1.9, 13];
    while (high - low > 1e-7) {
      if (tailOf((low + high) / 2, freedom) > 0.05) low = (low + high) / 2;
      else high = (low + high) / 2;
    }
    criticalValues.set(freedom, low);
  }
  return criticalValues.get(freedom);
}

// A window is the positions of its first and last period.
function windowSums(topic, [first, last]) {
  const entry = (name, at) => periodSums[name][topic.place * periods.length + at];
  const own = [...periods.keys()].slice(first, last + 1).filter((at) => entry("mean", at) !== null);
  const n = sumOf(own, (at) => periods[at].documents);
  const mean = n ? sumOf(own, (at) => periods[at].documents * entry("mean", at)) / n : null;
  const scatter = (at) =>
    entry("scatter", at) + periods[at].documents * (entry("mean", at) - mean) ** 2;
  return {
    n,
    mean,
    variance: sumOf(own, scatter) / (n - 1),
    doubt: sumOf(own, (at) => entry("doubt", at)) / n ** 2,
    between: sumOf(own, (at) => periodSums.between[at]) / n ** 2,
    unseen: sumOf(own, (at) => periodSums.unseen[at]) / n ** 2,
  };
}

function changeOf(topic, windows) {
  const both = windows.map((window) => windowSums(topic, window));
  const [before, after] = both.map((own) => own.mean);
  const row = { topic: topic.topic, label: topic.name, before, after };
  if (both.some((own) => own.n < 2)) {
    return { ...row, change: null, low: null, high: null, p: null, q: null };
  }
  const total = (part) => sumOf(both, part);
  const weight = total(({ n }) => 1 / n);
  const robust = total(({ n, variance }) => variance / n);
  const pooled = (weight * total(({ n, variance }) => n * variance)) / total(({ n }) => n);
  const sampling = Math.max(robust, pooled) * (1 + total((own) => own.unseen) / weight);
  const error = Math.sqrt(sampling + total((own) => own.doubt) + 2 * weight * PRECISION ** 2);
  const freedom = Math.max(1, weight ** 2 / total(({ n }) => 1 / (n * n * (n - 1))));
  const [change, reach] = [after - before, criticalValue(freedom) * error];
  const [within, between] = DATA.change.lost;
  const lost = within + ((between - within) * total((own) => own.between)) / weight;
  const [low, high] = [-1, 1].map((side) => {
    const part = side * change + reach > 0 ? lost : DATA.change.excess;
    const root = Math.sqrt((1 - part ** 2) * reach ** 2 + (part * change) ** 2);
    return (change + side * root) / (1 - part ** 2);
  });
  return { ...row, change, low, high, p: tailOf(change / error, freedom), q: null };
}

// A row for each topic, the largest change first, and subjects before other kinds.
function changesBetween(windows) {
  const rows = topics.map((topic) => changeOf(topic, windows));
  const tested = largest(
    rows.filter((row) => row.p !== null),
    (row) => row.p,
  );
  let q = 1;
  tested.forEach(
    (row, at) => (row.q = q = Math.min(q, (row.p * tested.length) / (tested.length - at))),
  );
  return largest(
    largest(rows, (row) => Math.abs(row.change)),
    (row) => isSubject(byId[row.topic]),
  );
}

// The sign of a clear change, and else 0.
const trendOf = (row) => (row.q !== null && row.q < DATA.change.level ? Math.sign(row.change) : 0);
const activeIn = (topic, [first, last]) =>
  topic.rows.slice(first, last + 1).some((row) => row.active);

// A topic keeps a small share while it is absent, and that may move too. Such a move is no trend.
for (const row of DATA.change ? changesBetween(DATA.change.windows) : [])
  byId[row.topic].recent = row;
const moving = (sign, present) =>
  ranked(
    topics.filter((topic) => topic.recent && trendOf(topic.recent) === sign && present(topic)),
    (topic) => Math.abs(topic.recent.change),
  );
const rising = moving(1, (topic) => topic.rows.at(-1).active);
const fading = moving(-1, (topic) => activeIn(topic, DATA.change.windows[0]));
