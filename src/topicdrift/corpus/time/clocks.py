"""Part a timestamp's clock time from its date. The date stays the one that was written."""

import polars as pl

from topicdrift.corpus.time.date_words import bare, is_afternoon

DAY_SECONDS = 86_400
_TIME = r"\d{1,2}[:h]\d\d(?::\d\d(?:[.,]\d+)?)?"
_ZONE = r"(?:\D|[+\-−]\d\d?(?::?\d\d)?\b)*?"  # any name, an offset, or both
# Each leaves the date. Words beside a clock that ends a text, such as "at", belong to the clock.
_WITHOUT_CLOCK = (
    (rf"(\d(?:\D*,)?)(?:\D+?{_TIME}|T\d{{2,6}}(?:\.\d+)?){_ZONE}$", "$1"),
    (rf"\s{_TIME}{_ZONE}\s(\d{{4}})$", " $1"),  # as Unix's `date` and Twitter write it
    (rf"^{_TIME}(?:\s*(?i:[ap]\.?\s?m\b\.?|uhr))?(?:\s*(?:UTC|[A-Z]{{1,3}}T)\b)?", ""),
)
# Finnish and Danish part hours from minutes by a dot.
_DOTTED = r"((?:\d{4}|\d[-./]\d\d)\D*\s\d\d?)\.(\d\d)(?:\.\d\d)?(\D*)$"
_PARTS = r"([^\d\s]*)\s?(\d{1,2})[:h](\d\d)(?::(\d\d))?[.,\d]*\s*(?i:([ap])\.?\s?m\b|([^\d\s]*))"


def without_clock(texts: pl.Series) -> pl.Series:
    texts = _with_colons(texts.str.normalize("NFKC"))
    for pattern, kept in _WITHOUT_CLOCK:
        texts = texts.str.replace(pattern, kept)
    return texts.str.strip_chars(" ,")


def seconds_of(texts: pl.Series) -> pl.Series:
    """Return the seconds since midnight, by the writer's clock."""
    before, *numbers, half, after = _with_colons(texts).str.extract_groups(_PARTS).struct.unnest()
    hour, minute, second = (part.cast(pl.Float64, strict=False) for part in numbers)
    afternoon = half.str.to_lowercase() == "p"
    for words in (before, after):
        foreign = words.filter(words.str.contains(r"[\p{L}--\p{Latin}]")).unique()
        late = words.is_in([word for word in foreign if is_afternoon(bare(word))])
        afternoon = afternoon.fill_null(late.replace(False, None))
    hour = (hour % 12 + 12 * afternoon.cast(pl.Float64)).fill_null(hour)
    return (3600 * hour + 60 * minute + second.fill_null(0)).clip(upper_bound=DAY_SECONDS - 1)


def _with_colons(texts: pl.Series) -> pl.Series:
    dotted = (texts.str.contains(r"\s\d\d?\.\d\d") & ~texts.str.contains(":")).arg_true()
    return texts.clone().scatter(dotted, texts.gather(dotted).str.replace(_DOTTED, "$1:$2$3"))
