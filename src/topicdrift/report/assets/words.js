// Reading typed or quoted text much as the model read its documents.

const LETTER = String.raw`[\p{L}\p{M}\p{N}]`;
// Korean has spaces, but none before its particles.
const UNSPACED = /[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const ENDING = 5; // letters that may follow a stem

const runsOf = (text) => text.match(new RegExp(`${LETTER}+`, "gu")) ?? [];

// Returns a function that gives a text with <mark> round the words, and round the stems' words.
function marker({ words, stems }) {
  const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const spaced = words.filter((word) => !UNSPACED.test(word)).map(literal);
  const stemmed = stems.map((stem) => `${literal(stem)}${LETTER}{0,${ENDING}}`);
  const whole = [...spaced, ...stemmed].join("|");
  const unspaced = largest(
    words.filter((word) => UNSPACED.test(word)),
    (word) => word.length,
  );
  const patterns = [whole && `(?<!${LETTER})(?:${whole})(?!${LETTER})`, ...unspaced.map(literal)];
  if (!words.length) return (text) => text;
  const pattern = new RegExp(`(${patterns.filter(Boolean).join("|")})`, "giu");
  return (text) => text.split(pattern).map((part, at) => (at % 2 ? h("mark", {}, part) : part));
}
