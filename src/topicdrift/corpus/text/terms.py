"""Words that hold digits or signs, such as 5G, IL-6 and C++. The patterns are for lower case."""

import polars as pl

_LETTER = r"[\p{L}\p{M}--\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
_END = r"(?-u:\b)"  # which a Chinese character may follow
# Runs that are taken whole, though they hold more than letters and digits.
TERMS = "|".join(
    [
        r"[a-z]+\+\+|[a-z]#",
        # A longer number is a year or a serial, and the name before it is the word.
        rf"{_LETTER}+[-–][0-9]{{1,3}}(?:\p{{Greek}}|[a-z]?{_END})",
        rf"[1-9][0-9]?-[a-z]{_END}",
        r"[0-9]+(?:[.,:][0-9]+)+[a-z]*",  # no word, so that 2.5g does not leave 5g
    ]
)
# A site's bare name, such as healthcare.gov. With a scheme, a host or a path, it is a link.
DOMAINS = "com|org|net|edu|gov|io"
SITE = rf"[a-z][a-z0-9-]+\.(?:{DOMAINS}){_END}"
IS_SITE = rf"^[^a-z0-9@./]*{SITE}(?:'s)?[^a-z0-9/]*$"
_ORDINALS = "st nd rd th s e er ere eme es ers ste de te ten ter o a os as"
_MEASURES = (
    "x p h m am pm hr hrs min mins sec ms ns yr yrs bn mn mln pct kg mg ug ml km cm mm nm um ft "
    "lb lbs oz mph kph hz khz mhz ghz kb mb gb tb kw kwh mw gw kv px pt"
)
_AMOUNT = rf"^[0-9]+-?(?:{'|'.join([*_ORDINALS.split(), *_MEASURES.split()])})$"


def is_led_by_digits(word: pl.Expr) -> pl.Expr:
    """Tell names such as 5g, 3-d and 2fa from ordinals, decades and amounts."""
    return word.str.contains(r"^[1-9][0-9]{0,2}-?[a-z]+$") & ~word.str.contains(_AMOUNT)


def without_hyphens(words: pl.Series) -> pl.Series:
    """Return the spelling by which covid-19 and covid19 are counted as one."""
    return words.str.replace("[-–]", "")
