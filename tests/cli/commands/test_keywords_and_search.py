"""`fit --keywords` and `show MODEL WORDS`."""

from tests.analysis.corpora import speeches


def test_a_file_of_keywords_names_topics_and_show_lists_the_absent(run, tmp_path):
    speeches([2000, 2001]).write_csv(tmp_path / "speeches.csv")
    (tmp_path / "words.txt").write_text("Law: verdict, jury\nSpace: rocket\n")
    fitted = run("fit", "speeches.csv", "--time", "year", "--keywords", "words.txt", "--out", "m")
    assert "'Space' is absent" in fitted.notices
    assert "Asked for, but absent: Space." in run("show", "m").out
    assert run("show", "m", "the", "jury").out.splitlines()[1].split()[:2] == ["0", "Law"]


def test_a_search_that_finds_nothing_says_so(run, folder):
    assert run("show", folder, "zebra \x1b[2J\udcff").out.startswith('No topic uses "zebra')
    assert "\x1b" not in run("show", folder, "zebra \x1b[2J").out
