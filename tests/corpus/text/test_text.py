import re
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicdrift import TopicdriftError
from topicdrift.corpus.text.languages import NAMES, stop_list
from topicdrift.corpus.text.markup import strip_markup
from topicdrift.corpus.text.packed_texts import Packed, hash_texts
from topicdrift.corpus.text.rules import Rules
from topicdrift.corpus.text.scanning import split_pieces
from topicdrift.corpus.text.tokens import tokenize

messy_texts = st.lists(
    st.text("aAbZ@[ \n\0.,é中😀" + "x" * 20, max_size=300), min_size=1, max_size=5
)


def words(text, language="en"):
    rules = Rules((language,), tuple(stop_list(language)), False, None)
    found = tokenize(strip_markup(Packed.of(pl.Series([text]))), np.ones(1, bool), rules)
    return " ".join(found.words["word"].gather(found.tokens >> 2))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The State would, however, also pass the Bill.", "state pass bill"),
        ("CO2 fell 3% in the 1990s (see word2vec)", "co2 fell see word2vec"),
        ("We don’t know; it's Ann's, they'll say", "know ann say"),
        ("See https://a.org/b?c=d, www.x.com or github.com/u/r today", "see today"),
        ("RT @someone: mail ann@example.org #Climate", "mail climate"),
        ('<p class="big">Fish&nbsp;&amp; chips</p><script>var x</script>', "fish chips"),
        ("&lt;div&gt;caf&eacute; &amp;quot;caf&#233;&lt;/div&gt;", "café café"),
        ("when cost<price and profit>loss", "cost price profit loss"),
        (r"\textbf{Parsing} as in \cite{smith2020} \emph{trees}", "parsing trees"),
        (r"first\nsecond_x000D_third", "first second third"),
        ("\x1b[32mGreen\x1b[0m [b]bold[/b]", "green bold"),
        (
            "inter-\nnational gov\u00adernment dis-\r\narmament",
            "international government disarmament",
        ),
        ("co-operation, pre-trained, long-term", "cooperation pretrained long term"),
        ("cafe\u0301 CAFÉ ﬁnance Ｆｕｌｌ", "café café finance full"),
        ("peace—war\u00a0trade", "peace war trade"),
    ],
)
def test_english(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Die Größe des Staates würde auch wachsen", "größe staates wachsen"),
        ("fr", "L’État et l'économie qu'il dirige", "état économie dirige"),
        ("es", "El estado también debe crecer", "estado crecer"),
        ("tr", "IŞIK ve İstanbul'da ışık", "ışık istanbul ışık"),
        ("ru", "Это новый закон о госуда́рстве", "новый закон государстве"),
        ("uk", "Це сім’я і закон", "сімʼя закон"),
        ("hi", "भारत की अर्थव्यवस्था में वृद्धि है।", "भारत अर्थव्यवस्था वृद्धि"),
        ("ar", "في الاقتصاد، العَرَبِيّ", "الاقتصاد العربي"),
        ("zh", "我们研究气候变化的影响，用BERT模型。", "研究 气候 变化 影响 bert 模型"),
        ("ja", "政府は経済の問題を議論した", "政府 経済 問題 議論"),
        ("th", "รัฐบาลและประชาชนของประเทศ", "รัฐบาล ประชาชน ประเทศ"),
    ],
)
def test_other_languages(language, text, expected):
    assert words(text, language) == expected


@pytest.mark.parametrize("language", NAMES)
def test_stop_lists_are_short_and_remove_their_own_words(language):
    assert 80 < len(stop_list(language)) < 300
    assert len(words(" ".join(stop_list(language)), language).split()) < 12


@given(messy_texts, st.booleans())
def test_pieces_match_a_plain_split(texts, fold_case):
    wanted = np.arange(len(texts)) != 1
    distinct, pieces, starts = split_pieces(
        Packed.of(pl.Series(texts)), wanted, fold_case=fold_case
    )
    fold = (lambda piece: piece.encode().lower()) if fold_case else str
    assert len(set(map(fold, distinct))) == len(distinct)
    for row, text in enumerate(texts):
        split = re.findall(r"[^\0- ]+", text) if wanted[row] else []
        closed = [len(piece) > 1 and piece[-1] in ".," for piece in split]
        expected = [(fold(p[:-1] if c else p), c) for p, c in zip(split, closed, strict=True)]
        own = pieces[starts[row] : starts[row + 1]].tolist()
        assert [(fold(distinct[piece >> 1]), piece & 1) for piece in own] == expected


def test_the_table_of_pieces_grows():
    text = " ".join(map(str, range(200_000)))
    distinct, pieces, _ = split_pieces(
        Packed.of(pl.Series([text])), np.ones(1, bool), fold_case=True
    )
    assert distinct.gather(pieces >> 1).to_list() == text.split()


@given(messy_texts)
def test_hashes_and_excerpts_match_plain_twins(texts):
    packed = Packed.of(pl.Series(texts))
    for text, found, excerpt in zip(texts, packed.hashes(), packed.excerpts(), strict=True):
        line = " ".join(re.findall(r"[^\0- ]+", text))
        value = 0xCBF29CE484222325
        for byte in line.replace(" ", "").encode():
            value = (value ^ byte) * 0x100000001B3 % 2**64
        assert found == (value if line else 0)
        assert (excerpt or "") == line if len(line) <= 240 else line.startswith(excerpt[:-1])


def test_long_excerpts_end_between_words():
    for text in ("words " * 100, "😀" * 300):
        (excerpt,) = Packed.of(pl.Series([text])).excerpts()
        assert excerpt in ("words " * 39 + "words…", "😀" * 240 + "…")
    assert hash_texts(pl.Series([None, " \n"], dtype=pl.String)).tolist() == [0, 0]


def test_phrases_are_neighbours_with_nothing_between(read):
    texts = [
        f"Climate change hurts{n}. Long-term plans{n}; war and peace. Tax, trade" for n in range(5)
    ]
    result = read(texts)
    assert set(result.phrases().select("text", "count").rows()) == {
        ("climate change", 5),
        ("long-term", 5),
    }
    first, second, *_ = result.phrases().row(0)
    assert (result.vocabulary[first], result.vocabulary[second]) == ("climate", "change")


def test_own_stop_words_add_to_the_list_and_are_stored(read, tmp_path):
    (tmp_path / "stop.txt").write_text("Rivers, lakes # water\n")
    model = read(["the rivers flood towns"], stop_words=tmp_path / "stop.txt")
    (tmp_path / "stop.txt").unlink()
    assert read(["the lakes flood water"], update=model).vocabulary == ["flood", "towns", "water"]
    assert "the" in read(["the rivers"], language=None).vocabulary


def test_stems_show_their_commonest_spelling(read):
    model = read(["economies economy economy", "the economy running"], stem=True)
    assert model.vocabulary == ["economy", "running"]
    assert read(["Economies runs"], assign=model).bags() == {0: {"economy": 1, "running": 1}}


def test_a_tokenizer_gets_the_raw_text_and_is_needed_again(read):
    def split(text):
        return text.split("|")

    model = read(["New York|C++|the|<b>"], tokenizer=split)
    assert model.vocabulary == ["<b>", "c++", "new york"]
    assert read(["c++|other"], assign=model, tokenizer=split).bags() == {0: {"c++": 1}}
    with pytest.raises(TopicdriftError, match=r"tokenizer .*split"):
        read(["c++"], assign=model)
    with pytest.raises(TopicdriftError, match="list of strings"):
        read(["text"], tokenizer=str.lower)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Die Regierung hat sich mit den Ländern auf ein Gesetz geeinigt", "--language de"),
        ("El gobierno y los partidos han llegado a un acuerdo para las reformas", "--language es"),
        ("Правительство и партии не договорились о том, что будет с законом", "--language ru"),
        ("government 我们研究气候变化的影响，政府发布了报告", "--language zh"),
        ("Η κυβέρνηση και τα κόμματα συμφώνησαν", "--language none"),
        ("The government and the parties have agreed on a law", None),
        ("government parties law reform budget", None),
    ],
)
def test_text_in_another_language_gets_a_warning(read, caplog, text, advice):
    read([text] * 30)
    assert advice in caplog.text if advice else "--language" not in caplog.text


@pytest.mark.parametrize(
    ("module", "options", "package"),
    [("icu4py.breakers", {"language": "zh"}, "icu4py"), ("Stemmer", {"stem": True}, "PyStemmer")],
)
def test_a_missing_extra_is_named(read, monkeypatch, module, options, package):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(TopicdriftError, match=f"pip install {package}"):
        read(["text"], **options)
