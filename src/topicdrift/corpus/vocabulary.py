"""Choose the words. A vocabulary only ever grows at its end, so a word keeps its index."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from topicdrift.corpus import limits
from topicdrift.corpus.counting import WHOLE_PERIOD
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_MOST_BY_COUNT = 50_000
_MOST_BY_PERIOD = 5_000
_LEAST_ROOM = 1_000  # for each way in, however full the vocabulary is
_MOST_WAITING = 200_000
_COMMON_SHARE = 0.8
_WAITING = {"key": pl.String, "passages": pl.Int64}


@dataclass(frozen=True)
class Vocabulary:
    words: pl.DataFrame  # word, key
    waiting: pl.DataFrame  # key, passages: too rare so far
    pruning: dict[str, Any]  # passages seen, min_passages, max_share, too_common (keys)

    @staticmethod
    def empty() -> "Vocabulary":
        words = pl.DataFrame(schema={"word": pl.String, "key": pl.String})
        return Vocabulary(words, pl.DataFrame(schema=_WAITING), {"passages": 0, "too_common": []})

    def grown(self, tally: pl.DataFrame, n_passages: int) -> "Vocabulary":
        """Admit the words that qualify with `tally` (word, key, count, passages, weight) added."""
        total = self.pruning["passages"] + n_passages
        least = 2 if total < 500 else 3 if total < 5_000 else max(5, total // 100_000)
        if total < 20:
            least = 1
        common = self.pruning["too_common"]
        candidates = (
            tally.filter(~pl.col("key").is_in(self.words["key"].implode()))
            .filter(~pl.col("key").is_in(common))
            .sort("count", "word", descending=[True, False])
            .group_by("key")
            .agg(pl.col("word").first(), pl.col("passages", "weight").sum())
            .join(self.waiting, on="key", how="left", suffix="_before")
            .with_columns(seen=pl.col("passages") + pl.col("passages_before").fill_null(0))
            .sort("seen", "key", descending=[True, False])
        )
        if self.words.is_empty():
            common = _too_common(candidates, n_passages, least)
            candidates = candidates.filter(~pl.col("key").is_in(common))
        room = max(_LEAST_ROOM, _MOST_BY_COUNT - self.words.height)
        by_count = candidates.filter(pl.col("seen") >= least).head(room)
        # A word's weight is the share of a period's documents that hold it, summed over periods.
        passages, share = pl.col("passages"), pl.col("weight") / WHOLE_PERIOD
        frequent = ((passages >= 3) & (share >= 0.1)) | ((passages >= 5) & (share >= 0.005))
        by_period = (
            candidates.slice(by_count.height)
            .filter(frequent)
            .sort("weight", "key", descending=[True, False])
            .head(_MOST_BY_PERIOD if self.words.is_empty() else _LEAST_ROOM)
        )
        admitted = pl.concat([by_count, by_period])
        waiting = (
            pl.concat([self.waiting, candidates.select("key", "passages")])
            .filter(~pl.col("key").is_in(admitted["key"].implode()))
            .group_by("key")
            .agg(pl.col("passages").sum())
            .sort("passages", "key", descending=[True, False])
            .head(_MOST_WAITING)
        )
        pruning = {"passages": total, "min_passages": least, "too_common": common}
        grown = self.extended(admitted.select("word", "key"))
        return Vocabulary(grown.words, waiting, {**pruning, "max_share": _COMMON_SHARE})

    def extended(self, new: pl.DataFrame) -> "Vocabulary":
        if self.words.height + new.height > limits.WORDS:
            raise TopicdriftError(f"The vocabulary would pass the limit of {limits.WORDS:,} words.")
        return replace(self, words=pl.concat([self.words, new]))


def _too_common(candidates: pl.DataFrame, n_passages: int, least: int) -> list[str]:
    """Find the words that are nearly everywhere. A small corpus or word list is left whole."""
    if n_passages < 200 or (candidates["seen"] >= least).sum() < 1_000:
        return []
    common = candidates.filter(pl.col("seen") > _COMMON_SHARE * n_passages)
    if common.height:
        shown = ", ".join(common["word"][:10]) + (", ..." if common.height > 10 else "")
        notice(f"Dropping words that are in over {_COMMON_SHARE:.0%} of all passages: {shown}.")
    return common["key"].to_list()
