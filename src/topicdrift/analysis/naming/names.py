"""Ask for names one by one, and store them. An answer is untrusted text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from topicdrift.analysis.naming.prompts import requests
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.evolution.stored.metadata import Name
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import counted, notice, printable, progress

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_LONGEST = 80  # characters; a longer answer is talk, and no name
_THINKING = re.compile(r"(?s)<think>.*?(?:</think>|$)")
_PREAMBLE = re.compile(
    r"(?i)^(?:the )?(?:(?:topic|theme|story|short|name|label|title) ?){1,3}(?::|(?<= )is:?) "
)
_DRESSING = " \t\"'`*“”‘’«»"


def named(
    fitted: Fitted, namer: Callable[[str], Any], by: str | None = None
) -> Iterator[list[Name]]:
    """Yield all the model's names after each new one, so that a failure loses none.

    What has no name is asked for first. With `by`, the namer's own name, what it has already named
    is not asked for again.
    """
    if not callable(namer):
        raise TopicdriftError(
            f"namer must be a function from a prompt to a name, not {namer!r:.60}."
        )
    names = {(name.of, *name.ids): name for name in fitted.record.names}
    done = {key for key, name in names.items() if name.by == by}
    asked = [request for request in requests(fitted) if (request.of, *request.ids) not in done]
    asked.sort(key=lambda request: (request.of, *request.ids) in names)
    labels, n_unusable = dict(enumerate(topic_labels(fitted))), 0
    by = by or printable(getattr(namer, "__name__", type(namer).__name__))
    with progress("Naming", len(asked)) as advance:
        for of, ids, prompt in asked:
            text = cleaned(namer(prompt))
            advance()
            if text is None:
                n_unusable += 1
                continue
            if of == "topic":  # Tables are pivoted and joined by label, so no two may be the same.
                taken = {label.casefold() for topic, label in labels.items() if topic != ids[0]}
                labels[ids[0]] = text = text + f" (topic {ids[0]})" * (text.casefold() in taken)
            names[of, *ids] = Name(of, ids, text, by)
            yield list(names.values())
    if n_unusable:
        notice(f"No name could be read from {counted(n_unusable, 'answer')}. Those labels stay.")


def cleaned(answer: object) -> str | None:
    """Return the name in an answer, as one line of plain text, or None if it has none."""
    if not isinstance(answer, str):
        return None
    for line in _THINKING.sub("", answer).splitlines():
        line = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", line)
        line = "".join(c for c in " ".join(line.split()) if printable(c) == c)
        line = _PREAMBLE.sub("", line.replace("**", "").lstrip("#- ").strip(_DRESSING))
        if line.endswith(":") or not any(unicodedata.category(c)[0] in "LN" for c in line):
            continue  # "Here is a name:"
        line = line.strip(_DRESSING)
        line = (line if line.count(".") > 1 else line.removesuffix(".")).strip(_DRESSING)
        return line if len(line) <= _LONGEST else None
    return None
