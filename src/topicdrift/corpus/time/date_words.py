"""What the words in a date mean, in each language of the Unicode CLDR."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache, lru_cache
from itertools import product
from typing import Any
from unicodedata import category, normalize

# A word is a month, by its number, or one of these. Weekdays and words such as "of" are fillers.
FILLER, SEASON, AFTERNOON = "", "season", "pm"
NUMBERED_MONTH, QUARTER, WEEK = "m", "q", "w"
Meaning = int | str
Meanings = tuple[Meaning, ...]

# What people write, and CLDR does not list.
_FURTHER: dict[str, dict[Meaning, str]] = {
    "en": {
        FILLER: "of the on at st nd rd th to tues thur thurs",
        SEASON: "spring summer fall autumn winter spr sum fal win",
        NUMBERED_MONTH: "m",
        WEEK: "w",
    },
    "de": {FILLER: "den am", SEASON: "frühjahr frühling sommer herbst winter", 3: "mrz maerz"},
    "fr": {FILLER: "le er", SEASON: "printemps été automne hiver"},
    "es": {FILLER: "del o", SEASON: "primavera verano otoño invierno"},
    "pt": {FILLER: "o"},
}
_SHORTEST_PREFIX = 3
_Lexicon = dict[str, dict[str, set[Meaning]]]  # by word and language


@lru_cache(1 << 16)
def bare(text: str) -> str:
    """Keep only a text's letters, in lower case and without the accents that typists leave out."""
    letters = (one for one in normalize("NFKD", text.casefold()) if category(one)[0] in "LM")
    return "".join(one for one in letters if not "\u0300" <= one <= "\u036f" and one != "ʼ")


def languages_of(texts: Collection[tuple[str, ...]]) -> tuple[int, frozenset[str]]:
    """Return the first tier whose languages explain the most texts in the fewest words, and them.

    A text is given by its runs of letters. The tiers are English, then every official language,
    then all. So English loads no other data, and "mai" is May though it is August in Taroko.
    """
    best: tuple[int, int, frozenset[str]] = (0, 0, frozenset())
    for tier in range(3):
        votes, n_words = Counter[str](), Counter[str]()
        for run in (run for runs in texts for run in runs):
            n_words.update({name: n for name, (n, _) in _segmented(run, tier).items()})
        votes.update(language for runs in texts for language in meanings(runs, tier))
        scores = {name: (n, -n_words[name]) for name, n in votes.items()}
        most, _ = top = max(scores.values(), default=(0, 0))
        if most > best[0]:
            best = most, tier, frozenset(name for name in scores if scores[name] == top)
        if most == len(texts):
            break
    return best[1:]


@lru_cache(4096)
def meanings(runs: tuple[str, ...], tier: int) -> dict[str, set[tuple[Meanings, ...]]]:
    """Return, by language, each way to read the runs. Fillers are left out."""
    found = [_segmented(run, tier) for run in runs]
    shared = set(found[0]).intersection(*found)
    return {language: set(product(*(ways[language][1] for ways in found))) for language in shared}


def is_afternoon(run: str) -> bool:
    """Say whether letters next to a clock time end in some language's "p.m."."""
    words = (_lexicon(1).get(run[start:], {}) for start in range(len(run)))
    return any(AFTERNOON in senses for word in words for senses in word.values())


@cache
def order_in(language: str) -> str:
    """Return the order in which a language writes a date that has words."""
    from babel import localedata

    pattern = localedata.load(language)["date_formats"]["long"].pattern
    first = re.findall("[dMy]", re.sub("'[^']*'", "", pattern))[0]
    return {"d": "day-first", "M": "month-first", "y": "year-first"}[first]


def language_name(language: str) -> str:
    from babel import Locale

    return str(Locale("en").languages.get(language, language))


@lru_cache(16_384)
def _segmented(run: str, tier: int) -> dict[str, tuple[int, set[Meanings]]]:
    """Cut a run into the fewest words of each language. Thai and Chinese part none by spaces."""
    lexicon = _lexicon(tier)
    # By position and language: the fewest words that reach it, and what they can mean.
    reached: list[dict[str, tuple[int, set[Meanings]]]] = [{} for _ in range(len(run) + 1)]
    for start in range(len(run)):
        for stop in range(start + 1, len(run) + 1):
            for language, senses in lexicon.get(run[start:stop], {}).items():
                if start and language not in reached[start]:
                    continue
                n_words, ways = reached[start].get(language, (0, {()}))
                senses = senses & {NUMBERED_MONTH} or senses  # 月 is Monday too.
                said = {() if sense in (FILLER, AFTERNOON) else (sense,) for sense in senses}
                ways = {way + more for way in ways for more in said if len(way + more) <= 2}
                fewest, others = reached[stop].get(language, (n_words + 1, set()))
                if ways and n_words + 1 <= fewest:
                    kept = others if n_words + 1 == fewest else set()
                    reached[stop][language] = n_words + 1, kept | ways
    return reached[-1]


@cache
def _lexicon(tier: int) -> _Lexicon:
    from babel import localedata

    locales = localedata.locale_identifiers() if tier else ["en"]
    if tier == 1:
        official = _official_languages()
        locales = [locale for locale in locales if locale.partition("_")[0] in official]
    lexicon: _Lexicon = defaultdict(lambda: defaultdict(set))
    for locale in locales:
        language = locale.partition("_")[0]
        further = _FURTHER.get(locale, {}).items()
        listed = [(word, sense) for sense, words in further for word in words.split()]
        for word, sense in [*listed, *_words(localedata.load(locale))]:
            if spelled := bare(word):
                lexicon[spelled][language].add(sense)
    # People shorten a month as they please: "Sept", "Febr".
    prefixes: _Lexicon = defaultdict(lambda: defaultdict(set))
    for word, by_language in lexicon.items():
        for language, senses in by_language.items():
            if months := {sense for sense in senses if isinstance(sense, int)}:
                for length in range(_SHORTEST_PREFIX, len(word)):
                    prefixes[word[:length]][language] |= months
    for prefix, by_language in prefixes.items():
        if len(prefix) > _SHORTEST_PREFIX or prefix not in lexicon:
            lexicon[prefix] = by_language | lexicon[prefix]
    return lexicon


def _official_languages() -> set[str]:
    from babel.core import get_global

    countries = get_global("territory_languages").values()
    spoken = (pair for languages in countries for pair in languages.items())
    return {name.partition("_")[0] for name, use in spoken if use["official_status"]}


def _words(data: Mapping[str, Any]) -> Iterator[tuple[str, Meaning]]:
    for month, name in _names(data["months"]):
        yield name, NUMBERED_MONTH if re.search(r"\d", name) else month
    yield from ((name, QUARTER) for _, name in _names(data["quarters"]) if re.search(r"\d", name))
    yield from ((name, FILLER) for _, name in _names(data["days"]))
    yield from ((name, FILLER) for era, name in _names(data["eras"]) if era == 1)
    periods = (pair for pair in _names(data["day_periods"]) if pair[0] != "noon")
    yield from ((name, AFTERNOON) for key, name in periods if re.match("pm|aftern|evening", key))
    for _, form in _names(data["date_formats"]):
        yield from ((literal, FILLER) for literal in re.split(r"%\(\w+\)s|\s", form.format))


def _names(tree: Any) -> Iterator[tuple[Any, Any]]:
    """Yield the leaves of CLDR's nested tables with their keys, but no initials and no aliases."""
    for key, value in tree.items():
        value = value[1] if isinstance(value, tuple) else value  # an alias, and what it adds
        if isinstance(value, dict):
            yield from _names(value) if key != "narrow" else ()
        elif isinstance(value, str) or hasattr(value, "pattern"):
            yield key, value
