"""Give the parts quotations and stories, from the text that the model holds.

That is the split topics' quotations, and the openings of the documents that each part has most of.
"""

from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.stored.catalog import VOCABULARY
from topicdrift.corpus.text.packed_texts import Packed
from topicdrift.corpus.text.rules import Tokenizer
from topicdrift.evolution.infer.parts import Divider
from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.quote.cues import topic_cues
from topicdrift.evolution.quote.passages import find_passages
from topicdrift.evolution.quote.selection import PER_PERIOD, Leaders
from topicdrift.evolution.split.words import word_probabilities
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.quotations import QUOTATIONS, read_quotations
from topicdrift.store.files import write_table

_OPENINGS = 2 * PER_PERIOD  # read for each part in each shard, as many show no topic


def quotes_and_stories(
    divided: Fitted, fitted: Fitted, divider: Divider, tokenizer: Tokenizer | None, directory: Path
) -> dict[str, Path]:
    """Write the parts that `divided` still lacks, from those of the model as it was `fitted`."""
    read = list(divided.mixtures())
    rows = np.concatenate([part.rows for part in read])
    stacked = sparse.vstack([part.shares for part in read], format="csr")
    mixtures = sum_rows(stacked, rows, divided.catalog.n_rows).tocsr()
    parts = divider.parts
    tables = {}
    if part_names.STORY_TABLE in fitted.snapshot:
        tables[part_names.STORY_TABLE] = _stories(fitted, divider, mixtures)
    quotes = _stored_quotes(fitted, divider)
    is_split = ~pl.col("topic").is_in(np.flatnonzero(divider.live))
    if fitted.record.quoted_from is not None and len(parts):
        best = [part.rows[_largest(part.shares[:, parts].toarray())] for part in read]
        texts = pl.concat([quotes.filter(is_split).drop("topic", "share"), _openings(fitted, best)])
        found = _passages(divided, texts, mixtures, tokenizer).filter(pl.col("topic").is_in(parts))
        (leaders := Leaders("text")).add(found)
        quotes = quotes.vstack(leaders.best())
    quotes = quotes.with_columns(home=fitted.catalog.homes(quotes["key"].to_numpy()))
    for (key,), table in quotes.filter(~is_split).partition_by("home", as_dict=True).items():
        tables[part_names.quotes_of(key)] = table.drop("home").sort("topic", "row")
    paths = {name: directory / name for name in tables}
    for name, table in tables.items():
        write_table(paths[name], table)
    return paths


def _stories(fitted: Fitted, divider: Divider, mixtures: sparse.csr_matrix) -> pl.DataFrame:
    """A split topic's story goes to the part with most of its documents and of its key words."""
    table = fitted.snapshot.table(part_names.STORY_TABLE)
    story, row = fitted.snapshot.table(part_names.STORY_MEMBERS, ["story", "row"]).to_numpy().T
    sums = sum_rows(mixtures[row], story, table.height).toarray()[table["story"].to_numpy()]
    # A long document has many topics besides the story's, which its words then decide among.
    index = {word: at for at, word in enumerate(fitted.catalog.vocabulary)}
    homes = word_probabilities(divider.by_id) * divider.live
    homes /= homes.sum(axis=1, keepdims=True)
    for weights, words in zip(sums, table["words"], strict=True):
        weights *= (
            homes[[index[word] for word in words.split(", ") if word in index]].sum(axis=0) + 1e-6
        )
    for split in reversed(divider.splits):
        sums[:, split.topics] = sums[:, split.parts].sum(axis=1, keepdims=True)
    topic = np.append(divider.ids, -1)[table["topic"].fill_null(-1).to_numpy()]
    for split in divider.splits:
        largest = np.array(split.parts)[sums[:, split.parts].argmax(axis=1)]
        topic = np.where(np.isin(topic, split.topics), largest, topic)
    return table.with_columns(topic=pl.Series(topic).replace(-1, None))


def _stored_quotes(fitted: Fitted, divider: Divider) -> pl.DataFrame:
    tables = (
        read_quotations(fitted.snapshot.path(name), part_names.key_of(name)).collect()
        for name in sorted(fitted.snapshot.names(part_names.QUOTES), key=part_names.key_of)
    )
    quotes = pl.concat([QUOTATIONS.to_frame(), *tables], rechunk=True)
    return quotes.with_columns(topic=pl.Series(divider.ids, dtype=pl.Int32).gather(quotes["topic"]))


def _largest(shares: np.ndarray) -> np.ndarray:
    """Return the rows that are among the largest in some column."""
    order = np.argsort(-shares, axis=0, kind="stable")[:_OPENINGS]
    return np.unique(order[np.take_along_axis(shares, order, axis=0) > 0])


def _openings(fitted: Fitted, rows: list[np.ndarray]) -> pl.DataFrame:
    """Return key, row, group and text. An opening ends with its last whole sentence, if any."""
    text = (
        pl.col("excerpt").str.replace(r"([.!?。！？])[^.!?。！？]*…$", "$1").str.strip_suffix("…")
    )
    documents = fitted.catalog.documents().filter(pl.col("row").is_in(np.concatenate(rows)))
    found = documents.select("row", pl.col("group").fill_null(0), key="period", text=text)
    schema = {name: QUOTATIONS[name] for name in ("key", "row", "group", "text")}
    return found.drop_nulls().select(*schema).collect().cast(pl.Schema(schema))


def _passages(
    divided: Fitted, texts: pl.DataFrame, mixtures: sparse.csr_matrix, tokenizer: Tokenizer | None
) -> pl.DataFrame:
    if texts.is_empty():
        return QUOTATIONS.to_frame()
    keys, rules = divided.snapshot.table(VOCABULARY)["key"], divided.catalog.record.rules(tokenizer)
    read = Packed.of(texts["text"]), mixtures[texts["row"].to_numpy()]
    found = find_passages(*read, topic_cues(divided.snapshot), keys, rules)
    found = texts.drop("text")[found["document"]].hstack(found.drop("document"))
    return found.select(*QUOTATIONS).cast(QUOTATIONS)
