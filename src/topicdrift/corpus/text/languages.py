"""Stop lists and stemmers by language, and a check that text is in its language."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from importlib.resources import files

import polars as pl

from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.extras import importing
from topicdrift.runtime.progress import notice

NAMES = {
    "ar": "Arabic",
    "da": "Danish",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fi": "Finnish",
    "fr": "French",
    "hi": "Hindi",
    "id": "Indonesian",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "nl": "Dutch",
    "no": "Norwegian",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "sv": "Swedish",
    "th": "Thai",
    "tr": "Turkish",
    "uk": "Ukrainian",
    "zh": "Chinese",
}
# Languages whose words need a segmenter, and the script that identifies each.
SCRIPTS = {
    "ja": r"[\p{Hiragana}\p{Katakana}]",
    "zh": r"\p{Han}",
    "th": r"\p{Thai}",
    "ko": r"\p{Hangul}",
}
_ALIASES = {name.lower(): code for code, name in NAMES.items()} | {"nb": "no"}


def language_codes(language: object) -> tuple[str, ...]:
    """Read "en", "English", "pt-BR", "en,fr" or "none" as codes."""
    if language is None or language == "none":
        return ()
    given = language if isinstance(language, list | tuple) else str(language).split(",")
    names = [str(name).strip().lower().replace("_", "-").partition("-")[0] for name in given]
    codes = tuple(dict.fromkeys(_ALIASES.get(name, name) for name in names))
    if not set(codes) <= set(NAMES):
        raise TopicdriftError(
            f"language (--language) must be one or more of {', '.join(NAMES)}, not {language!r}. "
            "For any other, use --language none and give its stop words with --stop-words."
        )
    return codes


@cache
def stop_list(code: str) -> frozenset[str]:
    """Return a language's function words. The lists are model-written: see stop/README.md."""
    listing = files("topicdrift.corpus.text") / "stop" / f"{code}.txt"
    return frozenset(listing.read_text(encoding="utf-8").split())


def same_stem(one: str, other: str) -> bool:
    """Guess from spelling alone, in any language. A wrong guess only reorders a description."""
    if one[:2] != other[:2] or not (one + other).isalpha():
        return False
    shorter = min(len(one), len(other))
    shared = next((i for i in range(shorter) if one[i] != other[i]), shorter)
    least, most = sorted((len(one) - shared, len(other) - shared))
    return (least == 0 and most <= 1) or (least <= 2 and shared >= 4 and most < shared)


def stemmer(code: str) -> Callable[[list[str]], list[str]]:
    with importing("PyStemmer", "stem", "Stemming"):
        import Stemmer
    if NAMES[code].lower() not in Stemmer.algorithms():
        raise TopicdriftError(f"There is no stemmer for {NAMES[code]}; leave out stem (--stem).")
    return Stemmer.Stemmer(NAMES[code].lower(), 0).stemWords


def check_language(words: pl.DataFrame, chosen: tuple[str, ...]) -> None:
    """Warn if the text, given as each word and its count, is wholly or partly in another language.

    The language is told by the share of the tokens on each stop list, since prose is a quarter or
    more function words. Text that has none, such as keywords, gives no warning.
    """
    # No library will do. py3langid adds 0.7 s and 100 MB to every command that reads text, whatlang
    # takes terse English for French, the latest pycld2 and lingua lack wheels that we need, and
    # fastText's model is share-alike.
    total = float(words["count"].sum())
    if not chosen or total < 50:
        return
    word, expected = pl.col("word"), frozenset().union(*map(stop_list, chosen))
    listed = words.filter(word.is_in(list(frozenset().union(*map(stop_list, NAMES)))))
    counts = Counter(dict(listed.group_by("word").agg(pl.col("count").sum()).iter_rows()))
    unexpected = {code: sorted(counts[w] for w in stop_list(code) - expected) for code in NAMES}
    shares = {code: sum(found) / total for code, found in unexpected.items()}
    expected_share = sum(counts[w] for w in expected) / total

    def share_matching(pattern: str) -> float:
        return float(words.filter(word.str.contains(pattern))["count"].sum()) / total

    if not set(chosen) & set(SCRIPTS):
        shares |= {code: share_matching(script) for code, script in SCRIPTS.items()}
        if shares["ja"] > shares["zh"] / 4:  # Japanese has Chinese characters too.
            shares["ja"] = max(shares["ja"], shares.pop("zh"))
    code = max(shares, key=lambda code: shares[code])
    # A few frequent words may be on another language's list by chance.
    varied = code in SCRIPTS or sum(unexpected[code][-4:]) < 0.7 * sum(unexpected[code])
    # Runs of 256 code points stand for scripts.
    blocks = "".join(rf"\u{n:02x}00-\u{n:02x}ff" for n in {ord(w[0]) >> 8 for w in expected})
    named, found = " or ".join(NAMES[code] for code in chosen), NAMES[code]
    if shares[code] > max(0.06, 1.5 * expected_share):
        notice(f"The text looks like {found}, not {named}. If so, use --language {code}.")
    elif expected_share > 0.05 and shares[code] > 0.01 and varied:
        notice(
            f"Some of the text looks like {found}. To read that as well, use "
            f"--language {','.join(chosen)},{code}."
        )
    elif expected_share < 0.02 and share_matching(f"^[^{blocks}]") > 0.5:
        notice(
            f"The text is not in the script of {named}. Choose its language with --language, "
            "or use --language none and give its stop words with --stop-words."
        )
