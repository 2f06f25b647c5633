import re
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus.helpers import Result
from topicdrift import TopicdriftError
from topicdrift.corpus.stored.lookup import look_up
from topicdrift.corpus.text.languages import NAMES, stop_list
from topicdrift.corpus.text.markup import strip_markup
from topicdrift.corpus.text.packed_texts import Packed, hash_texts
from topicdrift.corpus.text.rules import EDITION, Rules
from topicdrift.corpus.text.tokens import split_pieces, tokenize
from topicdrift.evolution.stored.formats import open_snapshot

messy_texts = st.lists(
    st.text("aAbZ@[ \n\0.,é中😀" + "x" * 20, max_size=300), min_size=1, max_size=5
)


def words(text, language="en", edition=EDITION):
    rules = Rules((language,), tuple(stop_list(language)), False, None, edition)
    found = tokenize(strip_markup(Packed.of(pl.Series([text])), rules), np.ones(1, bool), rules)
    return " ".join(found.words["word"].gather(found.tokens >> 2))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The State would, however, also pass the Bill.", "state pass bill"),
        ("CO2 fell 3% in the 1990s (see word2vec)", "co2 fell see word2vec"),
        ("We don’t know; it's Ann's, they'll say", "know ann say"),
        ("See https://a.org/b?c=d, www.x.com or github.com/u/r today", "see today"),
        ("(HealthCare.gov's crash) ASP.NET, healthcare.gov/help", "healthcare.gov crash asp.net"),
        ("Host cs.cmu.edu, @cmu.edu or http://cmu.edu down", "host"),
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
        ("zh", "我们研究气候变化的影响，用BERT模型。", "研究 气候变化 影响 bert 模型"),
        ("zh", "习近平会见特朗普和普京", "习近平 会见 特朗普 普京"),
        ("zh", "賴清德在臺北討論", "賴清德 臺北 討論"),
        ("ko", "대통령은 서울에서 기후변화에 대해 연설했다.", "대통령 서울 기후 변화 연설"),
        ("ko", "BTS가 5G를 (물이) 빨라요!", "bts 5g 물 빠르다"),
        ("ja", "政府は経済の問題を議論した", "政府 経済 問題 議論"),
        ("th", "รัฐบาลและประชาชนของประเทศ", "รัฐบาล ประชาชน ประเทศ"),
    ],
)
def test_other_languages(language, text, expected):
    assert words(text, language) == expected


def test_a_model_of_an_earlier_edition_cuts_chinese_as_it_did():
    assert words("研究气候变化的影响", "zh", edition=2) == "研究 气候 变化 影响"


# The language, a text, its words, and its words by the first edition of the rules.
CHANGED = [
    ("en", "5G, 3-D and 4K (2FA)", "5g 3-d 4k 2fa", ""),
    ("en", "1st 21st 1990s 80s 10kg 5pm 3x 2.5G $1.5bn 007x 0x80ff", "", ""),
    ("en", "C++, C#/F# and GIZA++ (C++11) or C", "c++ c# f# giza++ c++", "giza"),
    ("en", "IL-6, IL-1β and anti-IL-17A", "il-6 il-1β anti il-17a", "il il anti il"),
    ("en", "COVID-19-related B-52s", "covid-19 related b-52s", "covid related"),
    ("en", "SemEval-2020, mid-19th century, peace#", "semeval mid century peace", None),
    ("fr", "Le 1er dosage de l'IL-6, 2ème", "dosage il-6", "dosage"),
    ("zh", "猫和狗用5G网络，钱在COVID-19时期", "猫 狗 5g 网络 钱 covid-19 时期", "网络 covid 时期"),
    ("de", "Umwelt-\nund Klima-\r\nschutz", "umwelt klimaschutz", "umweltund klimaschutz"),
    ("de", "Ein-\nbzw. Ausfuhr, Kür-\nbis.", "ausfuhr kürbis", "einbzw ausfuhr kürbis"),
    ("de", "Bundes¬\nrat, Reichs⸗\n\ntag", "bundesrat reichstag", "bundes rat reichs tag"),
    ("en", "short-\nand long, fro-\nzen", "short long frozen", "shortand long frozen"),
    ("nl", "land-\nen tuinbouw", "land tuinbouw", "landen tuinbouw"),
]


@pytest.mark.parametrize(("language", "text", "expected", "at_first"), CHANGED)
def test_terms_and_broken_words_by_edition(language, text, expected, at_first):
    assert words(text, language) == expected
    assert words(text, language, edition=1) == (expected if at_first is None else at_first)


@given(st.from_regex(r"[a-z]{1,8}", fullmatch=True), st.integers(0, 999), st.sampled_from("-–‑"))
def test_a_numbered_name_is_one_word_however_it_is_written(name, number, hyphen):
    texts = Packed.of(pl.Series([f"({name.upper()}{hyphen}{number}), {name}{number}."]))
    found = tokenize(texts, np.ones(1, bool), Rules((), (), False, None))
    assert found.words["key"].gather(found.tokens >> 2).to_list() == [f"{name}{number}"] * 2


def test_a_term_shows_its_commonest_spelling_and_is_found_by_any(read, tmp_path):
    (tmp_path / "stop.txt").write_text("C#, GPT4 # tools\n")
    model = read(["COVID-19 IL-6 C# GPT-4", "COVID19 covid-19"], stop_words=tmp_path / "stop.txt")
    assert model.bags() == {0: {"covid-19": 1, "il-6": 1}, 1: {"covid-19": 2}}
    terms = look_up(model, ["Covid19", "COVID-19", "covid", "IL6", "IL-10"], None)
    assert [term.words for term in terms] == [[0], [0], [0], [1], []]


def test_a_released_model_keeps_its_word_rules(read):
    released = Result(open_snapshot(Path(__file__).parents[2] / "released/format-1/auto/model"))
    row = {"id": "new", "text": "tax-1 5G © 2020 Wheat Ltd.", "date": "2009-01-01", "party": "A"}
    assert read([row], assign=released).bags() == {0: {"tax": 1, "wheat": 1}}


def test_another_stemmer_or_tokenizer_gets_a_notice(read, caplog, monkeypatch):
    stemmed, split = read(["running"], stem=True), read(["running"], tokenizer=str.split)
    read(["runs"], update=stemmed)
    read(["runs"], update=split, tokenizer=str.split)
    assert "was fitted with" not in caplog.text
    monkeypatch.setattr("topicdrift.corpus.build.word_rules.version", lambda name: "99")
    read(["runs"], assign=stemmed)
    assert f"with PyStemmer {version('PyStemmer')}, but 99 is installed" in caplog.text
    read(["runs"], update=split, tokenizer=str.splitlines)
    assert "str.split, and now reads with str.splitlines" in caplog.text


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
        pairs = zip(split, closed, strict=True)
        expected = [(fold(p[:-1] if c else p), 2 * ("A" <= p[0] <= "Z") + c) for p, c in pairs]
        found = pieces[starts[row] : starts[row + 1]].tolist()
        assert [(fold(distinct[piece >> 2]), piece & 3) for piece in found] == expected


def test_capitals_are_counted_in_any_script(read):
    texts = [f"Then Nepal, “Париж” and Émile met the nurse{n} or Nurse nurse." for n in range(3)]
    catalog = read(texts)
    shares = dict(zip(catalog.vocabulary, catalog.capitalised().round(1), strict=True))
    assert [shares[word] for word in ("nepal", "париж", "émile", "nurse", "met")] == [
        0.9,
        0.9,
        0.9,
        0.5,
        0.1,
    ]


def test_the_table_of_pieces_grows():
    text = " ".join(map(str, range(200_000)))
    distinct, pieces, _ = split_pieces(
        Packed.of(pl.Series([text])), np.ones(1, bool), fold_case=True
    )
    assert distinct.gather(pieces >> 2).to_list() == text.split()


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
        f"Climate change hurts{n}. Long-term plans{n}; war and peace{own}. Tax, trade"
        for n, own in enumerate(f", a{n}, b{n}, c{n}, d{n}" for n in range(5))  # No text is a copy.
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
    [
        ("icu4py.breakers", {"language": "zh"}, "icu4py"),
        ("rjieba", {"language": "zh"}, "rjieba"),
        ("kiwipiepy", {"language": "ko"}, "kiwipiepy"),
        ("Stemmer", {"stem": True}, "PyStemmer"),
    ],
)
def test_a_missing_extra_is_named(read, monkeypatch, module, options, package):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(TopicdriftError, match=f"pip install {package}"):
        read(["text"], **options)
