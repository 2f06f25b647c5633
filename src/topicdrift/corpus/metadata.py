"""What a model's manifest records about its corpus. docs/format.md describes each key."""

from typing import Any, Literal

from msgspec import Struct, field

from topicdrift.corpus.text.languages import language_codes
from topicdrift.corpus.text.rules import Rules, Tokenizer
from topicdrift.corpus.time.calendar import Calendar

Size = tuple[int, int, int]  # documents, passages, tokens
Section = tuple[int, int, int, int]  # a period's key, and the `Size` of what a shard has of it


class ReadingRecord(Struct, frozen=True):
    """A `Reading` that has been checked. A tokenizer is recorded by its name alone."""

    period: str | int | float
    language: str
    stop_words: list[str] | None
    tokenizer: str | None
    stem: bool
    excerpts: bool
    keep_boilerplate: bool
    embeddings: str | None = None  # a model's name or folder; an object of the user's has none


class VectorRecord(Struct, frozen=True):
    """How the passages got their vectors."""

    dimensions: int
    probe: list[float]  # the encoder's vector of a fixed text; empty if the user gives all vectors
    distilled: bool = False


class ShardRecord(Struct, frozen=True, array_like=True):
    """A shard's part and size, which can be known without reading it."""

    name: str
    period: int  # its key, or that of its first if it has several
    n_documents: int
    n_passages: int
    n_tokens: int
    n_words: int  # the size of the vocabulary that it was counted with
    copies: Size = (0, 0, 0)  # the part of it that repeats earlier texts
    periods: tuple[Section, ...] = ()  # if it has several

    def sections(self) -> tuple[Section, ...]:
        return self.periods or ((self.period, self.n_documents, self.n_passages, self.n_tokens),)


class Extent(Struct, frozen=True, array_like=True):
    """The range of the documents' times, on the calendar's axis."""

    first: float
    last: float
    stop: float  # where the last time ends


class Pruning(Struct, frozen=True):
    """The thresholds for keeping a word. A vocabulary that came with counts is not pruned."""

    passages: int = 0  # seen so far
    min_passages: int = 1
    max_share: float = 1
    too_common: list[str] = field(default_factory=list)


class CorpusRecord(Struct, frozen=True):
    """The defaults are those of a corpus that has no documents yet."""

    reading: ReadingRecord
    stop_list: str  # the stop words in force, parted by spaces
    word_rules: int  # the edition of the rules for words
    libraries: dict[str, str]  # the versions of the stemmer and the segmenter

    input: Literal["text", "tokens", "counts"] = "text"
    columns: dict[str, Any] = field(default_factory=dict)  # by role
    ids_are_paths: bool = False
    passage_tokens: int | None = None
    dedupe: bool = False
    vectors: VectorRecord | None = None
    kept: list[str] = field(default_factory=list)
    kept_as_text: list[str] = field(default_factory=list)

    calendar: Calendar = field(default_factory=Calendar)
    date_style: str | None = None
    extent: Extent | None = None
    groups: list[str] = field(default_factory=list)
    pruning: Pruning = field(default_factory=Pruning)

    n_batches: int = 0
    n_rows: int = 0
    n_words: int = 0
    shards: list[ShardRecord] = field(default_factory=list)
    statuses: dict[str, int] = field(default_factory=dict)
    set_aside: dict[str, int] = field(default_factory=dict)  # boilerplate, by kind
    marks: list[str] = field(default_factory=list)  # a hash of each input's rows

    @property
    def stop_words(self) -> tuple[str, ...]:
        """The languages' and the user's, some of which may be phrases."""
        return (*self.stop_list.split(), *(self.reading.stop_words or []))

    def rules(self, tokenizer: Tokenizer | None) -> Rules:
        """Return the rules by which the model cuts text into words."""
        languages = language_codes(self.reading.language)
        return Rules(languages, self.stop_words, self.reading.stem, tokenizer, self.word_rules)
