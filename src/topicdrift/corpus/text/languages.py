"""Stop lists, segmenters and stemmers by language, and a check that text is in its language."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files

import polars as pl

from topicdrift.runtime.errors import TopicdriftError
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
# Languages without spaces between words, and the script that identifies each.
UNSPACED = {"ja": r"[\p{Hiragana}\p{Katakana}]", "zh": r"\p{Han}", "th": r"\p{Thai}"}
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


def segmenter(code: str) -> Callable[[str], list[str]]:
    try:
        from icu4py.breakers import WordBreaker
    except ImportError:
        raise TopicdriftError(
            f"{NAMES[code]} is cut into words by the icu4py package, which is not installed. "
            'Run: pip install icu4py (or, in topicdrift\'s folder, pip install ".[segment]").'
        ) from None
    return lambda text: list(WordBreaker(text, code))


def stemmer(code: str) -> Callable[[list[str]], list[str]]:
    try:
        import Stemmer
    except ImportError:
        raise TopicdriftError(
            "Stemming needs the PyStemmer package, which is not installed. "
            'Run: pip install PyStemmer (or, in topicdrift\'s folder, pip install ".[stem]").'
        ) from None
    if NAMES[code].lower() not in Stemmer.algorithms():
        raise TopicdriftError(f"There is no stemmer for {NAMES[code]}; leave out stem (--stem).")
    return Stemmer.Stemmer(NAMES[code].lower(), 0).stemWords


def check_language(words: pl.DataFrame, chosen: tuple[str, ...]) -> None:
    """Warn if the text, given as each word and its count, is wholly or partly in another language.

    Prose is a quarter or more function words, so stop lists tell the language. Text that has none,
    such as keywords, gives no warning.
    """
    total = words["count"].sum()
    if not chosen or total < 50:
        return
    own = frozenset().union(*map(stop_list, chosen))

    word = pl.col("word")
    listed = words.filter(word.is_in(list(own.union(*map(stop_list, NAMES)))))
    listed = listed.group_by("word").agg(pl.col("count").sum())
    wide = words.filter(word.str.len_bytes() >= 3 * word.str.len_chars())

    def share(frame: pl.DataFrame, condition: pl.Expr) -> float:
        return float(frame.filter(condition)["count"].sum()) / float(total)

    own_share = share(listed, word.is_in(list(own)))
    others = {code: share(listed, word.is_in(list(stop_list(code) - own))) for code in NAMES}
    if not set(chosen) & set(UNSPACED):
        others |= {code: share(wide, word.str.contains(form)) for code, form in UNSPACED.items()}
        if others["ja"] > others["zh"] / 4:  # Japanese has Chinese characters too.
            others["ja"] = max(others["ja"], others.pop("zh"))
    code = max(others, key=lambda code: others[code])
    named, found = " or ".join(NAMES[code] for code in chosen), NAMES[code]
    if others[code] > max(0.06, 1.5 * own_share):
        notice(f"The text looks like {found}, not {named}. If so, use --language {code}.")
    elif own_share > 0.05 and others[code] > 0.01 and _varied(listed, code, own):
        notice(
            f"Some of the text looks like {found}. To read that as well, use "
            f"--language {','.join(chosen)},{code}."
        )
    elif own_share < 0.02 and _in_another_script(words, own) > 0.5:
        notice(
            f"The text is not in the script of {named}. Choose its language with --language, "
            "or use --language none and give its stop words with --stop-words."
        )


def _varied(words: pl.DataFrame, code: str, own: frozenset[str]) -> bool:
    """Tell a second language from a few frequent words that happen to be on its list."""
    hits = words.filter(pl.col("word").is_in(list(stop_list(code) - own)))["count"]
    return code in UNSPACED or hits.top_k(4).sum() < 0.7 * float(hits.sum())


def _in_another_script(words: pl.DataFrame, own: frozenset[str]) -> float:
    initials = words["word"].str.head(1)
    pages = {ord(word[0]) >> 8 for word in own}  # runs of 256 code points, to stand for scripts
    foreign = [letter for letter in initials.unique() if letter and ord(letter) >> 8 not in pages]
    return float(words["count"].filter(initials.is_in(foreign)).sum()) / float(words["count"].sum())
