import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicdrift.corpus.text.languages import stop_list
from topicdrift.corpus.text.markup import as_displayed
from topicdrift.corpus.text.packed_texts import Packed
from topicdrift.corpus.text.rules import Rules
from topicdrift.corpus.text.sentences import LONGEST, split_sentences


def cut(*texts):
    packed = Packed.of(pl.Series(texts, dtype=pl.String))
    found = split_sentences(packed, stop_list("en") | stop_list("de"))
    return found, found.packed(packed).texts(range(len(found.begins))).to_list()


@pytest.mark.parametrize(
    "marked",
    [
        "We thank Mr. Ping and Prof. J. A. Smith. |They came.",
        "MR. SMITH saw Messrs. Brown and Grey in St. Lucia.",
        "The U.S. Army left the U.S. |It was late.",
        "Prices rose 3.5 per cent, e.g. in Rome (see para. 5 and Fig. 2). |Why? |Nobody knows!",
        "As Lee et al. (2020) show, it works vs. BERT.",
        'She said: "Stop now." |Nobody did... and so it went.',
        "It ended in Iraq.\n|12.\t|The next\nparagraph began.",
        "A heading\n\n|A sentence that a page\n\nbreak cuts.",
        "all in lower case. |still two sentences.",
        "Am 3. Oktober kam z. B. Dr. Müller bzw. Frau Schmidt. |Übrigens regnete es.",
        "Vraiment ? |« Oui », dit M. Dupont.\u00a0|Été comme hiver.",
        "В 2020 г. Москва росла. |Это так.",
        "气候在变化。|他说：“快走！”|“好。”|我们走了",
        "気温は１．５度上がった。|海面も上昇した。",
        "जलवायु बदल रही है। |समुद्र बढ़ रहा है।",
        "هل تغير المناخ؟ |نعم تغير كثيرا. |البحر يرتفع.",
    ],
)
def test_sentences_end_at_the_bars(marked):
    assert cut(marked.replace("|", ""))[1] == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("word", ["wheat ", "ข้าวสาลี", "小麦"])
def test_a_text_without_ends_falls_into_fragments(word):
    found, fragments = cut(word * 400)
    assert not found.whole.any()
    assert 150 < found.widths[:-1].min() <= found.widths.max() <= 200
    assert (" " if " " in word else "").join(fragments) == (word * 400).strip()


PIECES = [*".!?\"')(。।…”“aZ3éЖ小😀 \n\t", "\n\n", "Mr. ", "The ", "word " * 70, "字" * 200]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), max_size=4))
def test_sentences_hold_all_of_each_text_in_order(texts):
    found, sentences = cut(*texts)
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)
    assert (found.widths <= LONGEST).all()
    for text, first, stop in zip(texts, found.firsts, found.firsts[1:], strict=False):
        assert all(sentence in text for sentence in sentences[first:stop])
        assert "".join("".join(sentences[first:stop]).split()) == "".join(text.split())


def test_more_sentences_than_there_was_room_for_are_all_listed():
    assert cut("Yes! " * 500, "No!")[1] == ["Yes!"] * 500 + ["No!"]


def test_only_web_pages_lose_their_tags():
    texts = ["Is <div> a block &amp; why?", "<p>Salt &amp; <b>sea</b>.</p><p>Next.</p>"]
    plain, page = as_displayed(Packed.of(pl.Series(texts)), Rules((), (), False, None)).texts(
        range(2)
    )
    assert plain == texts[0]
    assert cut(page)[1] == ["Salt & sea.", "Next."]
