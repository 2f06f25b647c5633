"""Read the JSON that Slack and Twitter export."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from pathlib import Path
from typing import Any

from topicdrift.corpus.readers.decoding import read_text
from topicdrift.corpus.readers.exports.records import Record
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.readers.nested.fields import flat
from topicdrift.corpus.values import value_text
from topicdrift.runtime.errors import TopicdriftError

# Slack gives a subtype to all that it writes itself, and to these, which people write.
_WRITTEN = (None, "thread_broadcast", "me_message", "file_share", "file_comment", "bot_message")
_SLACK_LISTS = {"channels", "users", "groups", "dms", "mpims", "integration_logs", "canvases"}
_SLACK_MARKUP = re.compile(r"<[@#!][^<>]*>|<[a-z]+:[^<>|]*(?:\|([^<>]*))?>|:[a-z][a-z0-9_+-]*:")
_TWEETS = re.compile(r"\s*window\.YTD\.(?:\w+_)?tweets?\.part\d+\s*=")


def is_slack(opening: str) -> bool:
    marks = (r"\A\s*\[\s*\{", r'"type"\s*:\s*"message"', r'"ts"\s*:\s*"\d{9,10}\.\d{6}"')
    return all(re.search(mark, opening) for mark in marks)


def is_slack_list(path: Path) -> bool:
    """Say whether a file is one of those that describe a workspace, and hold no messages."""
    named = path.suffix == ".json" and path.stem in _SLACK_LISTS
    return named and all(path.with_name(f"{name}.json").exists() for name in ("channels", "users"))


def read_slack(path: Path, options: TableOptions) -> Iterator[Record]:
    channel = path.absolute().parent
    listed = channel.with_name("users.json")
    names = _slack_names(listed, listed.stat().st_mtime_ns) if listed.exists() else {}
    for message in _objects(path, read_text(path, options.encoding)):
        if message.get("subtype") in _WRITTEN:
            text = _SLACK_MARKUP.sub(lambda found: found[1] or " ", message.get("text") or "")
            user = message.get("user")
            yield _fields(message) | {
                "text": unescape(text).strip(),
                "date": message.get("ts"),
                "id": f"{channel.name}/{message.get('ts')}",
                "channel": channel.name,
                "sender": names.get(user) or message.get("username") or user,
            }


def is_twitter(opening: str) -> bool:
    return bool(_TWEETS.match(opening))


def read_twitter(path: Path, options: TableOptions) -> Iterator[Record]:
    for item in _objects(path, read_text(path, options.encoding).partition("=")[2]):
        post = _fields(item.get("tweet", item))
        text = unescape(post.get("full_text") or "")
        yield post | {"text": text, "date": post.get("created_at"), "id": post.get("id_str")}


@lru_cache(8)
def _slack_names(path: Path, _version: int) -> dict[Any, str | None]:
    users = _objects(path, read_text(path, "utf-8"))
    return {user.get("id"): user.get("real_name") or user.get("name") for user in users}


def _objects(path: Path, content: str) -> list[dict[str, Any]]:
    try:
        values = json.loads(content.rstrip("; \n"), strict=False)
    except (ValueError, RecursionError) as error:
        raise TopicdriftError(f"{path} is not JSON: {error}.") from None
    if not (isinstance(values, list) and all(isinstance(value, dict) for value in values)):
        raise TopicdriftError(f"{path} is not a list of records, as such an export is.")
    return values


def _fields(record: dict[str, Any]) -> Record:
    return {name: value_text(value) for name, value in flat(record).items()}
