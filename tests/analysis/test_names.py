"""Names from a language model, through a function and through a server of the test's own."""

import json
import re
from copy import copy
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import topicdrift as td
from tests.analysis.corpora import fitted_model, speeches
from tests.evolution.stories.corpora import fitted_model as with_stories
from tests.report.models import successive
from topicdrift.analysis.naming import chat
from topicdrift.analysis.naming.names import cleaned
from topicdrift.cli import main
from topicdrift.report.pages.methods import methods
from topicdrift.runtime.progress import printable

KEY = "sk-test-0123456789"


def by_first_word(prompt):
    kind, word = re.search(r"Give this (\w+)", prompt)[1], re.search(r"Words: (\w+)", prompt)[1]
    return f'"{kind.title()} of {word}."'


def test_names_replace_generated_labels_are_marked_and_can_be_undone(tmp_path):
    model, prompts = copy(fitted_model()), []
    model.label(0, "Mine")
    before = model.topics()
    model.name(lambda prompt: prompts.append(prompt) or by_first_word(prompt))
    model.save(tmp_path)
    model = td.load(tmp_path).partial_fit(speeches([2012], seed=1))
    named = model.topics()
    assert named.select("label", "named_by").row(0) == ("Mine", None)
    assert named["label"][1:].str.contains(r"^Topic of \w+$").all()
    assert named["named_by"].count() == 5
    assert set(model.prevalence()["label"]) == set(named["label"])
    assert before["words"][1].split(", ")[0] in prompts[0]
    assert fitted_model().quotes(1, n=1)["text"][0][:100] in prompts[0]
    assert "5 topics" in methods(model._fitted)["paragraph"].rpartition("The names of")[2]
    model.label(1, "Mine too")
    assert model.topics().select("label", "named_by").row(1) == ("Mine too", None)
    restored = model.name(None)
    assert_frame_equal(restored.select("label")[2:], before.select("label")[2:])
    assert restored.columns == before.columns


def test_themes_and_the_strongest_stories_are_named_too():
    model = copy(successive())
    model.name(by_first_word)
    several = model.themes().filter(model.themes()["theme"].is_duplicated())
    assert several["label"].str.starts_with("Theme of").all()
    assert set(model.themes()["named_by"]) == {"by_first_word"}
    model = copy(with_stories())
    model.name(by_first_word)
    assert model.stories()["label"].head(20).str.starts_with("Story of").all()
    assert model.stories()["named_by"].count() == min(20, model.stories().height)


def test_a_merge_is_named_unless_the_user_has_named_it():
    model = copy(fitted_model())
    model.merge([0, 1])
    model.merge([2, 3], "Mine")
    assert model.name(by_first_word)["named_by"].is_null().to_list() == [False, True, False, False]
    assert model.restore([0])["named_by"][:2].to_list() == [None, None]


def test_a_failure_loses_no_name_and_those_that_lack_one_come_first():
    model, answers = copy(fitted_model()), iter(["One", "One", "Three"])
    with pytest.raises(KeyError):
        model.name(lambda _: {"One": "One"}[next(answers)])
    assert model.topics()["label"][:2].to_list() == ["One", "One (topic 1)"]
    answers = iter(["Three"])
    assert model.name(lambda _: next(answers, ""))["label"][:3].to_list() == [
        "One",
        "One (topic 1)",
        "Three",
    ]


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ("<think>Farms?\n</think>\n\n**Farming**", "Farming"),
        ("Here is a name:\n\n- “Sea trade”.\nIt fits, as", "Sea trade"),
        ("Name: \x1b[31mRail\x07ways\u202e", "Railways"),
        ("\"Theme: 'Selling and buying'\"", "Selling and buying"),
        ("Trade with the U.S.", "Trade with the U.S."),
        ("=SUM(1) <b>", "=SUM(1) <b>"),
        ("word " * 40, None),
        ("<think>never done", None),
        (["Farming"], None),
    ],
)
def test_an_answer_is_cut_down_to_its_name(answer, name):
    assert cleaned(answer) == name


@given(st.text(st.characters(), max_size=100))
def test_whatever_the_answer_a_name_is_one_short_printable_line(answer):
    name = cleaned(answer)
    assert name is None or (printable(name).splitlines() == [name] and len(name) <= 80)


@pytest.fixture
def server(monkeypatch):
    """It answers as `replies` say, a (status, body) each, and then with names."""
    seen, replies = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            seen.append((self.path, self.headers["Authorization"], asked["model"]))
            name = by_first_word(asked["messages"][0]["content"])
            status, body = (replies and replies.pop(0)) or (200, completion(name))
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv(chat.KEY, KEY)
    monkeypatch.setattr(chat, "_WAITS", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        Thread(target=running.serve_forever, args=(0.01,)).start()
        yield SimpleNamespace(
            url=f"http://127.0.0.1:{running.server_port}", seen=seen, replies=replies
        )
        running.shutdown()


def completion(content):
    return json.dumps({"choices": [{"message": {"content": content}}]})


def test_the_command_saves_each_name_resumes_and_stores_no_key(server, tmp_path, capsys):
    fitted_model().save(tmp_path)
    command = ["name", str(tmp_path), "--llm", f"{server.url}/v1/", "--llm-model", "tiny"]
    server.replies.extend([None, (503, ""), None, (200, completion(KEY)), (401, f"Bad key {KEY}")])
    assert main(command) == 2
    assert "answered 401 Bad key [key]" in capsys.readouterr().err
    assert td.load(tmp_path).topics()["named_by"].to_list() == ["tiny"] * 2 + [None] * 4
    assert main(command) == 0
    assert set(server.seen) == {("/v1/chat/completions", f"Bearer {KEY}", "tiny")}
    assert len(server.seen) == 3 + len(td.load(tmp_path)._fitted.record.names)
    assert main(["show", str(tmp_path)]) == 0
    assert "model-made, by tiny" in capsys.readouterr().out
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY.encode() not in stored
    assert server.url.encode() not in stored
    assert main(["name", str(tmp_path), "--undo"]) == 0
    assert_frame_equal(td.load(tmp_path).topics(), fitted_model().topics())


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((302, ""), "answered 302"),
        ((200, "<html>"), "no chat completion"),
        ((200, "[]"), "no chat"),
    ],
)
def test_a_redirect_is_not_followed_and_a_strange_answer_is_named(server, reply, message):
    server.replies.append(reply)
    with pytest.raises(td.TopicdriftError, match=message):
        chat.Chat(server.url, "tiny")("Give this topic\nWords: one")
    assert len(server.seen) == 1


@pytest.mark.parametrize(
    "url", ["localhost:8080", "file:///tmp/x", "http://", "http://me:pw@localhost"]
)
def test_an_address_that_is_no_servers_is_refused(url):
    with pytest.raises(td.TopicdriftError, match="--llm"):
        chat.Chat(url, "tiny")
