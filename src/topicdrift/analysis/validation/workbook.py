"""Write the coding sheet. It shows no id, share or date, and nothing that tells a decoy."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from topicdrift.analysis.export import check_table_file, new_sheet, new_workbook, replacing
from topicdrift.analysis.validation.intrusions import intrusion_items
from topicdrift.analysis.validation.item_codes import (
    MOST_PASSAGES,
    N_CHOICES,
    Item,
    ItemCodes,
    letters,
)
from topicdrift.analysis.validation.sampling import DECOYS, sampled_passages
from topicdrift.analysis.words.describe import describe_topics
from topicdrift.analysis.words.labels import check_topic, topic_labels
from topicdrift.corpus.readers.source import Source
from topicdrift.runtime.errors import TopicdriftError, check_whole
from topicdrift.runtime.seeds import generator

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_TERMS = 8
_LETTERS_IN_A_LINE, _LINE_HEIGHT, _TALLEST = 95, 15, 409  # The last two are in points.
_WORDS = (
    "Do this sheet first, and work alone. In each row, five words belong together and one does "
    "not. Put that one under answer. If you are unsure, guess."
)
_PASSAGES = (
    "Is the text about the topic beside it? Put yes or no under answer. Some texts are from other "
    "topics. Leave the answer blank to skip a row."
)


def write_coding_sheet(
    fitted: Fitted, out: str | PathLike[str], texts: Any, topics: Any, n: Any
) -> Path:
    """Write items for `topics`, or for all, with `n` passages of each."""
    texts = texts if isinstance(texts, Source | None) else Source(texts)
    path = check_table_file(out, (".xlsx",), [*texts.paths(), texts.metadata] if texts else [])
    if path.exists():
        from topicdrift.analysis.validation.answers import has_answers  # It loads all the readers.

        if has_answers(path):
            raise TopicdriftError(
                f"{path} holds a coder's answers, which would be lost. Choose another file."
            )
    n = check_whole("n (--n), the passages of a topic,", n, most=int(MOST_PASSAGES / (1 + DECOYS)))
    asked = (
        fitted.listed if topics is None else topics if isinstance(topics, Iterable) else [topics]
    )
    if not (chosen := sorted({check_topic(fitted, topic) for topic in asked})):
        raise TopicdriftError("Name at least one topic.")
    rng = generator(fitted.settings.seed, "coding sheet")
    intrusions = intrusion_items(fitted, chosen, rng)
    source, sample = sampled_passages(fitted, rng.permutation(chosen).tolist(), n, texts, rng)
    if not intrusions and sample.is_empty():
        raise TopicdriftError("There is nothing to code: the model has too few words, and no text.")
    codes = ItemCodes(fitted, letters(ascii([intrusions, sample.rows()])))
    labels, descriptions, judged = topic_labels(fitted), describe_topics(fitted), []
    for (topic,), rows in sample.partition_by("topic", as_dict=True).items():
        words = descriptions[topic].frequent_terms()[:_TERMS]
        about = f"{labels[topic]}\n({', '.join(words)})"
        judged += [
            [codes.code(Item(topic, source, number, int(own))), about, text]
            for number, (_, own, text) in enumerate(rows.iter_rows())
        ]
    with replacing(path) as file, new_workbook(file) as book:
        _words_sheet(book, [[codes.code(item), *words] for item, words in intrusions])
        _passages_sheet(book, judged)
    return path


def _words_sheet(book: Any, rows: list[list[str]]) -> None:
    choices = [f"word {place + 1}" for place in range(N_CHOICES)]
    sheet = _sheet(book, "Words", _WORDS, dict.fromkeys(choices, 18))
    for at, row in enumerate(rows, start=2):
        sheet.write_row(at, 0, row)
        listed = {"validate": "list", "source": f"=$B${at + 1}:$G${at + 1}", "show_error": False}
        sheet.data_validation(at, len(row), at, len(row), listed)


def _passages_sheet(book: Any, rows: list[list[str]]) -> None:
    sheet = _sheet(book, "Passages", _PASSAGES, {"topic": 34, "text": _LETTERS_IN_A_LINE + 5})
    for at, row in enumerate(rows, start=2):
        n_lines = max(5, 2 + len(row[-1]) // _LETTERS_IN_A_LINE)
        sheet.set_row(at, min(_LINE_HEIGHT * n_lines, _TALLEST))
        sheet.write_row(at, 0, row)
    listed = {"validate": "list", "source": ["yes", "no"], "show_error": False}
    sheet.data_validation(2, 3, max(len(rows), 1) + 1, 3, listed)


def _sheet(book: Any, name: str, instructions: str, widths: dict[str, int]) -> Any:
    sheet, top = new_sheet(book, name), {"text_wrap": True, "valign": "top"}
    sheet.set_column(0, 0, 18, book.add_format(top | {"font_color": "#626b75"}))
    for column, width in enumerate(widths.values(), start=1):
        sheet.set_column(column, column, width, book.add_format(top))
    # As text, or a spreadsheet would make a date or a truth value of some words.
    answers = book.add_format(top | {"num_format": "@", "bg_color": "#fdf6e3"})
    sheet.set_column(len(widths) + 1, len(widths) + 1, 16, answers)
    sheet.write(0, 0, instructions, book.add_format({"italic": True}))
    sheet.write_row(1, 0, ["item", *widths, "answer"], book.add_format({"bold": True}))
    sheet.freeze_panes(2, 0)
    return sheet
