import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicdrift.corpus.build.chunks import Chunk
from topicdrift.corpus.build.staging import _screen_file
from topicdrift.corpus.text.boilerplate import may_hold, strip_boilerplate
from topicdrift.corpus.text.packed_texts import Packed

PROSE = "Rivers flood the plain."
FOOTERS = [
    "© 2012 Example Science Ltd. All rights reserved.",
    "© 2018, The Author(s), under exclusive licence to Sample Nature Switzerland AG.",
    "© 2019, Sample-Verlag GmbH Germany, part of Sample Nature.",
    "(C) 2014 Example B.V. All rights reserved.",
    "(c) 2009 Example Periodicals, Inc.",
    "Copyright © 2015 John Example & Sons, Ltd.",
    "Copyright (C) 2003 S. Example AG, Basel",
    "Copyright 2011 by the Society for the Study of Rivers",
    "Crown Copyright © 2011 Published by Example Inc. All rights reserved.",
    "© The Author 2016. Published by Example University Press on behalf of the River Society.",
    "© 2021 by the authors. Licensee EXPL, Basel, Switzerland.",
    "© 2020 Example UK Limited, trading as Sample & Other Group.",
    "© 2017 Writer et al. This is an open access article distributed under the terms of the "
    "Creative Commons Attribution License, which permits unrestricted use.",
    "© 2023 The Authors. River Letters published by John Example & Sons Ltd on behalf of CNRS.",
    "© Author(s) (or their employer(s)) 2020. No commercial re-use. See rights and permissions. "
    "Published by EXP.",
    "© 1963-2012 IEEE.",
    "&copy; 2020 Association for Computing Examples",
    "This article is protected by copyright. All rights reserved.",
    "Published by Elsevier Ltd.",
    "(PsycInfo Database Record (c) 2020 APA, all rights reserved)",
    "(ABSTRACT TRUNCATED AT 250 WORDS)",
    "[+2871 chars]",
    "https…",
    "htt...",
    "https:/…",
]
PLACEHOLDERS = [
    "[No abstract available]",
    "No abstract available.",
    "Abstract not available",
    "[deleted]",
    "[removed]",
    "[ Removed by Reddit ]",
    "<Media omitted>",
    "\u200eimage omitted",
    "This message was deleted",
    "<Medien ausgeschlossen>",
]


def stripped(*texts):
    prose, _ = strip_boilerplate(Packed.of(pl.Series(texts, dtype=pl.String)))
    return prose.texts(range(len(texts))).to_list()


@pytest.mark.parametrize("footer", FOOTERS)
def test_a_footer_goes_and_the_prose_stays(footer):
    assert stripped(f"{PROSE} {footer}", f"{PROSE}\n{footer}\n") == [PROSE, PROSE]


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
def test_a_placeholder_goes_and_its_title_stays(placeholder):
    assert stripped(placeholder, f"Floods\n\n{placeholder}") == ["", "Floods"]


@pytest.mark.parametrize(
    "claim", ["© 2018 Example Ltd. ", "© 2018 Example Ltd ", "© 2018 Example B.V.", "© 2018 IEEE. "]
)
def test_prose_after_a_claim_stays(claim):
    assert stripped(f"Floods\n\n{claim}{PROSE}")[0].split() == ["Floods", *PROSE.split()]


@pytest.mark.parametrize(
    "text",
    [
        "Copyright law changed in 1998, and not all rights reserved to the states were kept.",
        "The Copyright Act of 1976 was published by Congress.",
        "Judges disagree (a) in 2019 and (c) 2020 on whether the post was deleted.",
        "No abstract theory explains why the image omitted from the book was removed",
        "Deleted",
        "Na is sodium",
        "The summary is not available to voters, and HTTP... is slow",
        "We used the LIWC© Dictionary and SF-36© scores.",
        "The post about the dam appeared first on Monday, and the town was angry.",
        "See article 7(c) 2019 Water Rights Act.",
        "Picture © Daily Wave Mayor Ash opened the dam.",
        "Copyright 2020 Reform Bill passed today.",
        "This is an open access article about bees.",
        "Trade with\n\nNamibia (NA)\n\nand China",
    ],
)
def test_prose_that_names_such_things_stays(text):
    assert stripped(text) == [text]


@given(st.lists(st.sampled_from([PROSE, "", "é 中", "N/A", *PLACEHOLDERS, *FOOTERS]), min_size=1))
def test_each_text_is_stripped_as_if_it_were_alone(texts):
    assert stripped(*texts) == [text if text in (PROSE, "é 中") else "" for text in texts]


@given(st.lists(st.text("abAB©é", max_size=30), min_size=1))
def test_the_search_matches_a_plain_one(texts):
    lists = [["©", "aba"], ["abab", "bé©a"], ["a" * 24]]
    expected = [[any(s in text.lower() for s in strings) for text in texts] for strings in lists]
    assert may_hold(Packed.of(pl.Series(texts)), lists).tolist() == expected


def test_the_notice_says_what_went_and_how_to_keep_it(read, caplog):
    texts = [f"{PROSE} {FOOTERS[0]}", "[deleted]", "[deleted]", "NA"]
    model = read(texts)
    assert model.column("status") == ["ok", "no text", "no text", "no text"]
    assert model.column("excerpt")[0] == PROSE
    assert sorted(model.vocabulary) == ["flood", "plain", "rivers"]
    assert f"3 placeholders, such as '[deleted]'; 1 footer, such as '{FOOTERS[0]}'" in caplog.text
    assert model.record.set_aside == {"placeholder": 3, "footer": 1}

    kept = read(texts, keep_boilerplate=True)
    assert {"deleted", "reserved"} <= set(kept.vocabulary)
    assert read(["[removed]"], update=kept).column("status") == ["ok"] * 5


def test_a_marked_footer_ends_where_its_mark_does():
    assert stripped(f"(PsycINFO Database Record (c) 2016 APA) {PROSE}") == [PROSE]


@pytest.mark.parametrize("gap", ["NA", "NaN", "<NA>", "NULL", "#N/A"])
def test_a_missing_value_is_no_word_among_joined_columns(read, gap):
    table = {"a": ["rivers", gap, gap], "b": [gap, "ovens", gap], "c": [gap, gap, "dams"]}
    model = read(table | {"id": [gap] * 3}, text=["a", "b", "c"], id="id")
    assert sorted(model.vocabulary) == ["dams", "ovens", "rivers"]
    assert model.column("id") == ["0", "1", "2"]


@pytest.mark.parametrize("joint", ["\xad", "\xad\n", "\n\xad\n", "\n\xad", " \r\n\xad \r\n"])
def test_a_soft_hyphen_joins_a_word_wherever_the_lines_break(read, joint):
    assert read([f"the micro{joint}scope"]).vocabulary == ["microscope"]


def test_a_row_may_come_again_with_its_abstract(read):
    model = read({"id": ["a", "b"], "text": [PROSE, PLACEHOLDERS[0]]}, id="id")
    again = read({"id": ["a", "b"], "text": [PROSE, "Dams hold."]}, update=model)
    assert again.column("status") == ["ok", "no text", "ok"]


def test_a_task_that_runs_twice_gives_the_same_hashes(tmp_path):
    chunk, texts = Chunk(tmp_path, "0", slice(0, 1)), pl.Series([f"{PROSE} {FOOTERS[0]}"])
    chunk.write(texts)
    whole = Packed.of(texts).hashes().tolist()
    assert [_screen_file(chunk, False)[1].tolist() for _ in range(2)] == [whole, whole]
