"""Find the words where spaces do not show them: in Chinese, Japanese, Thai and Korean.

ICU cuts by a dictionary alone, and so leaves a Chinese name in single characters. jieba also finds
words that it does not know, in simplified characters. Kiwi takes the particles off Korean words.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import accumulate, pairwise
from types import ModuleType
from typing import Any

from topicdrift.corpus.text.languages import NAMES, SCRIPTS
from topicdrift.runtime.extras import importing

CUT = "\x1f"  # a control character, which stands between two words that were written as one
_HAN = "\u3400-\u9fff\U00020000-\U0003ffff"
_CHINESE, _KOREAN = re.compile(f"[{_HAN}]+"), re.compile("[가-힣]+")
_UNSPACED = re.compile(f"[\u0e00-\u0e7f\u3005\u3040-\u30ff{_HAN}]{{2,}}")
# Kiwi's tags for nouns and roots, and for verbs and adjectives, which get their dictionary ending.
_ENDINGS = {"NNG": "", "NNP": "", "XR": "", "VV": "다", "VA": "다"}
_AND = "和与"
_MODULES = {"icu4py": "icu4py.breakers"}


def packages(languages: tuple[str, ...], edition: int) -> list[str]:
    """Name those that cut these languages, or say which is missing."""
    needed = {code: ["kiwipiepy" if code == "ko" else "icu4py"] for code in SCRIPTS}
    needed["zh"] += ["rjieba", "opencc"] if edition > 2 else []
    used = {name: code for code in languages for name in needed.get(code, [])}
    for name, code in used.items():
        _imported(name, code)
    return list(used)


def segmented(pieces: list[str], languages: tuple[str, ...], edition: int) -> list[str]:
    """Put `CUT` between the words of each piece."""
    if "ko" in languages:
        pieces = [_korean(piece) if _KOREAN.search(piece) else piece for piece in pieces]
    if (code := next((code for code in languages if code in SCRIPTS and code != "ko"), "")) == "":
        return pieces
    breaker, by_jieba = _imported("icu4py", code).WordBreaker, "zh" in languages and edition > 2

    def cut(run: re.Match[str]) -> str:
        is_chinese = by_jieba and _CHINESE.fullmatch(run[0])
        return CUT.join(_chinese(run[0]) if is_chinese else breaker(run[0], code))

    return [_UNSPACED.sub(cut, piece) for piece in pieces]


def _chinese(run: str) -> list[str]:
    """Traditional characters are cut where their simplified forms are."""
    simplified = _simplifier().convert(run)
    ends = accumulate(map(len, _jieba_words(simplified if len(simplified) == len(run) else run)))
    return [run[first:stop] for first, stop in pairwise([0, *ends])]


def _jieba_words(run: str) -> Iterator[str]:
    jieba = _jieba()
    for word in jieba.cut(run):
        # Its dictionary and its guesses both join an "and" to some of the names that follow it.
        if (
            word[0] in _AND
            and word[1:]
            and (
                len(jieba.cut(word, False)) > 1
                or (len(word) > 2 and len(jieba.cut(word[1:], False)) == 1)
            )
        ):
            yield from (word[0], word[1:])
        else:
            yield word


def _korean(piece: str) -> str:
    """Leave of each run of Hangul only its words of content."""
    morphemes = _kiwi().tokenize(piece)

    def cut(run: re.Match[str]) -> str:
        marked = CUT * (run.start() > 0)
        for morpheme in morphemes:
            if run.start() <= morpheme.start < run.end():
                ending = _ENDINGS.get(morpheme.tag.partition("-")[0])
                # A full stop parts the words on either side, as a dropped word does.
                marked += "." if ending is None else morpheme.form + ending + CUT
        return marked if run.end() < len(piece) else marked.removesuffix(CUT)

    return _KOREAN.sub(cut, piece)


@cache
def _jieba() -> ModuleType:
    return _imported("rjieba", "zh")


@cache
def _simplifier() -> Any:
    return _imported("opencc", "zh").OpenCC("t2s")


@cache
def _kiwi() -> Any:
    return _imported("kiwipiepy", "ko").Kiwi(num_workers=1, load_multi_dict=False)


def _imported(package: str, code: str) -> ModuleType:
    with importing(package, "segment", f"Cutting {NAMES[code]} into words"):
        return import_module(_MODULES.get(package, package))
