"""What coders' answers say of each topic.

An item counts once, for the share of its coders who agree with the model. So more coders do not
narrow an interval, whose width comes from the sample of passages.

References
----------
Krippendorff (2011). Computing Krippendorff's alpha-reliability. University of Pennsylvania.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from scipy.special import betainc

from topicdrift.analysis.tables.frames import named
from topicdrift.analysis.tables.intervals import count_intervals
from topicdrift.analysis.validation.item_codes import N_CHOICES, SOURCES, WORDS
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.evolution.stored.metadata import Validation

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

CHANCE = 1 / N_CHOICES


def scores(fitted: Fitted, answers: pl.DataFrame) -> tuple[pl.DataFrame, Validation]:
    """Return the table by topic, and the findings over all. `answers` are from `read_answers`."""
    choices = pl.col("choice").value_counts().struct.field("count")
    items = answers.group_by("code", "topic", "kind", "own").agg(
        coders=pl.len(),
        score=pl.mean("agrees"),
        yes=pl.sum("choice"),
        alike=(choices * (choices - 1)).sum() / (pl.len() * (pl.len() - 1)),
    )
    items = items.sort("code").with_columns(pl.col("alike").fill_nan(None))
    table = _summary(items, pl.col("topic")).sort("topic")
    table = table.insert_column(
        1, table.select(named(topic_labels(fitted), "topic")).to_series().alias("label")
    )
    whole = _summary(items, pl.lit(0).alias("topic")).row(0, named=True)
    judged = items.filter(pl.col("kind") != WORDS)
    alpha = nominal_alpha(judged["coders"].to_numpy(), judged["yes"].to_numpy())
    overall = Validation(
        n_coders=int(items["coders"].to_numpy().max()),
        n_topics=table.height,
        source=max(judged["kind"].unique(), key=SOURCES.index, default=SOURCES[0]),
        n_passages=whole["passages"],
        precision=[whole[name] for name in ("precision", "low", "high") if whole["passages"]],
        decoys=whole["decoys"],
        n_intrusions=whole["intrusions"],
        intruders=whole["intruders"],
        alpha=alpha,
    )
    return table.with_columns(alpha=pl.lit(alpha, pl.Float64)), overall


def nominal_alpha(coders: np.ndarray, yes: np.ndarray) -> float | None:
    """Krippendorff's α for yes and no, from each item's numbers of codes and of those that are yes.

        α = 1 − (n − 1) Σ yes · no / (coders − 1) / (Σ yes · Σ no)

    over the items with several codes, n in all. It is None if there are none, or no code differs.
    """
    coders, yes = (values[coders > 1].astype(np.float64) for values in (coders, yes))
    if not (expected := yes.sum() * (coders - yes).sum()):
        return None
    return float(1 - (coders.sum() - 1) * (yes * (coders - yes) / (coders - 1)).sum() / expected)


def _summary(items: pl.DataFrame, by: pl.Expr) -> pl.DataFrame:
    is_words, score = pl.col("kind") == WORDS, pl.col("score")
    own, words = score.filter(pl.col("own") & ~is_words), score.filter(is_words)
    table = items.group_by(by).agg(
        passages=own.len().cast(pl.Int64),
        precision=own.mean(),
        decoys=1 - score.filter(~pl.col("own")).mean(),
        intrusions=words.len().cast(pl.Int64),
        intruders=words.mean(),
        agreement=pl.mean("alike"),
    )
    size, precision, n_words, found = (
        table.select("passages", "precision", "intrusions", "intruders").to_numpy().T
    )
    low, high = count_intervals(size.clip(1), (size * precision)[:, None])
    # The binomial tail, which is also defined where coders' answers average to a fraction.
    hits = (n_words * found).clip(1e-12)
    tail = betainc(hits, n_words - hits + 1, CHANCE)
    ends = {"low": low[:, 0], "high": high[:, 0], "p": tail}
    table = table.with_columns(pl.Series(*end, nan_to_null=True) for end in ends.items())
    precise, intruded = (
        ("passages", "precision", "low", "high", "decoys"),
        ("intrusions", "intruders"),
    )
    return table.select(
        "topic", *precise, *intruded, pl.lit(CHANCE).alias("chance"), "p", "agreement"
    )


def summary_text(found: Validation) -> str:
    """Say it for a methods section."""
    coders = "One coder" if found.n_coders == 1 else f"{found.n_coders} coders"
    topics = "one topic" if found.n_topics == 1 else f"{found.n_topics:,} topics"
    said = [f"{coders} checked {topics} on a blind sheet."]
    if found.precision:
        texts = {
            "passage": "passages, sampled evenly over periods and shares",
            "opening": "documents' openings, sampled evenly over periods and shares",
            "quotation": "stored quotations, which are each topic's clearest passages",
        }[found.source]
        share, low, high = found.precision
        decoys = (
            ""
            if found.decoys is None
            else f", against {found.decoys:.0%} of decoys from other topics"
        )
        said.append(
            f"Of {found.n_passages:,} {texts}, {share:.0%} (95% interval {low:.0%} to {high:.0%}) "
            f"were judged to be on their topic{decoys}."
        )
    if found.alpha is not None:
        said.append(f"Krippendorff's α for these judgements was {found.alpha:.2f}.")
    if found.intruders is not None:
        said.append(
            f"In {found.n_intrusions:,} word-intrusion items (Chang et al. 2009), "
            f"{found.intruders:.0%} of the intruders were found, where chance finds {CHANCE:.0%}."
        )
    return " ".join(said)
