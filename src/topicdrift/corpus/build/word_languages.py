"""Count each word's uses by the language of its text, so that a topic can be read in each."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.corpus.build.held_texts import HeldTexts
from topicdrift.corpus.stored.shard import Shard
from topicdrift.corpus.text.identification import identify
from topicdrift.corpus.text.languages import NAMES
from topicdrift.store.files import write_arrays

_SAMPLE_TOKENS = 3_000_000  # which hold every word that could describe a topic


def write_word_languages(
    path: Path, shards: Sequence[Shard], texts: HeldTexts, n_words: int
) -> None:
    """Write an array for each language that some text is in."""
    step = -(-sum(shard.n_tokens for shard in shards) // _SAMPLE_TOKENS)
    parts, rows, n_seen = [], [], 0
    for shard in shards:
        data = shard.load(n_words)
        taken = (n_seen + data.document) % step == 0
        parts.append(data.counts[taken])
        rows.append(data.rows[data.document[taken]])
        n_seen += len(data.rows)
    read, owner = np.unique(np.concatenate(rows), return_inverse=True)
    language, counts = identify(texts.read(read), texts.rules)[owner], sparse.vstack(parts, "csr")
    uses = {
        code: np.asarray(counts[language == at].sum(axis=0), np.int32).ravel()
        for at, code in enumerate(NAMES)
        if at in language
    }
    write_arrays(path, **uses)
