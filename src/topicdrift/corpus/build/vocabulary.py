"""Choose the words. A vocabulary only ever grows at its end, so a word keeps its index."""

from dataclasses import dataclass, replace

import polars as pl

from topicdrift.corpus import limits
from topicdrift.corpus.build.counting import WHOLE_PERIOD
from topicdrift.corpus.metadata import Pruning
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_MOST_BY_COUNT = 50_000
_MOST_BY_PERIOD = 5_000
_LEAST_ROOM = 1_000  # new words by count, and by period, even in a full vocabulary
_MOST_WAITING = 200_000
_COMMON_SHARE = 0.8
_WAITING = {"key": pl.String, "passages": pl.Int64}


@dataclass(frozen=True)
class Vocabulary:
    words: pl.DataFrame  # word, key
    waiting: pl.DataFrame  # key, passages: too rare so far
    pruning: Pruning

    @staticmethod
    def empty() -> "Vocabulary":
        words = pl.DataFrame(schema={"word": pl.String, "key": pl.String})
        return Vocabulary(words, pl.DataFrame(schema=_WAITING), Pruning())

    def grown(self, tally: pl.DataFrame, n_passages: int, keep_rare: bool = False) -> "Vocabulary":
        """Admit the words that qualify with `tally` (word, key, count, passages, weight) added."""
        total = self.pruning.passages + n_passages
        least = 2 if total < 500 else 3 if total < 5_000 else max(5, total // 100_000)
        if total < 20 or keep_rare:
            least = 1
        common = self.pruning.too_common
        settled = pl.concat([self.words["key"], pl.Series(common, dtype=pl.String)])
        new = tally.filter(~pl.col("key").is_in(settled.implode()))
        if (new["key"] != new["word"]).any():  # A stem is shown as its commonest spelling.
            new = new.sort("count", "word", descending=[True, False])
            new = new.group_by("key", maintain_order=True).agg(
                pl.col("word").first(), pl.col("passages", "weight").sum()
            )
        before = self.waiting.rename({"passages": "before"})
        new = new.join(before, on="key", how="left", maintain_order="left").select(
            "word",
            "key",
            "passages",
            "weight",
            seen=pl.col("passages") + pl.col("before").fill_null(0),
        )
        candidates = new.filter(pl.col("seen") >= min(least, 3))
        candidates = candidates.sort("seen", "key", descending=[True, False])
        if self.words.is_empty() and (found := _too_common(candidates, n_passages, least)):
            common = common + found
            candidates = candidates.filter(~pl.col("key").is_in(found))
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
        unseen = self.waiting.join(new, on="key", how="anti", maintain_order="left")
        waiting = pl.concat([new.select("key", passages="seen"), unseen])
        waiting = waiting.filter(~pl.col("key").is_in(admitted["key"].implode()))
        if waiting.height > _MOST_WAITING:
            waiting = waiting.sort("passages", "key", descending=[True, False])[:_MOST_WAITING]
        grown = self.extended(admitted.select("word", "key"))
        return Vocabulary(grown.words, waiting, Pruning(total, least, _COMMON_SHARE, common))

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
