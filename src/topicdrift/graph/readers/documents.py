"""Line up documents with the nodes of a graph."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.corpus.values import as_series, as_text, value_text
from topicdrift.graph.network import Network
from topicdrift.graph.readers.inputs import read_edges
from topicdrift.graph.readers.options import Options
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.progress import counted, notice
from topicdrift.runtime.tasks import workers
from topicdrift.static.counts import checked_counts


def read_linked(
    graph: Any, words: Any, text: Any, id: Any, language: str, options: Options
) -> tuple[Network, sparse.csr_array, list[str]]:
    """Return the graph, its nodes' word counts, and the vocabulary.

    A document that no edge names becomes a node too.
    """
    edges = read_edges(graph, options)
    if sparse.issparse(words) or (isinstance(words, np.ndarray) and words.ndim == 2):
        counts = sparse.csr_array(checked_counts(words, whole=False), dtype=float, copy=True)
        counts.eliminate_zeros()
        vocabulary = list(map(str, range(counts.shape[1])))
        ids = [] if id is None else as_text(as_series(id, "id")).to_list()
    else:
        counts, vocabulary, ids = _count_texts(words, text, id, language)
    if counts.nnz == 0:
        raise TopicdriftError("The documents have no words.")
    n_documents, n_named = counts.shape[0], len(edges.nodes if id is None else ids)
    if n_documents != n_named:
        raise TopicdriftError(
            f"There are {counted(n_documents, 'document')} but {n_named:,} "
            + ("nodes. Name each document's node with id (--id)." if id is None else "ids.")
        )
    if id is None:
        return edges.network(), counts, vocabulary

    index = {value_text(node): place for place, node in enumerate(edges.nodes)}
    if len(set(ids)) < len(ids) or None in ids:
        raise TopicdriftError("Each document needs an id of its own, but some repeat or are empty.")
    unlinked = [name for name in ids if name not in index]
    if len(unlinked) == len(ids):
        raise TopicdriftError(
            f"No document's id names a node: ids look like {ids[0]!r}, "
            f"and nodes like {edges.nodes[0]!r}."
        )
    if wordless := len(edges.nodes) - len(ids) + len(unlinked):
        notice(f"{counted(wordless, 'node')} without a document will be placed by links alone.")
    index |= {name: place for place, name in enumerate(unlinked, len(edges.nodes))}
    nodes, entries = [*edges.nodes, *unlinked], counts.tocoo()
    rows = np.array([index[name] for name in ids])[entries.row]
    counts = sparse.csr_array(
        (entries.data, (rows, entries.col)), shape=(len(nodes), len(vocabulary))
    )
    # A document's side is not known, and this model needs none.
    return replace(edges, nodes=nodes, sides=None).network(), counts, vocabulary


@needs_polars
def _count_texts(
    data: Any, text: Any, id: Any, language: str
) -> tuple[sparse.csr_array, list[str], list[str]]:
    """Read texts as `TopicEvolution` does, and add up each document's passages."""
    from topicdrift.corpus.build.ingest import ingest
    from topicdrift.corpus.readers.source import Source
    from topicdrift.corpus.stored.catalog import Catalog
    from topicdrift.corpus.stored.reading import Reading
    from topicdrift.store.snapshot import Snapshot

    source, reading = Source(data, text=text, id=id), Reading(language=language, excerpts=False)
    with TemporaryDirectory() as folder, workers() as pool:
        batch = ingest(
            source, reading, Snapshot(), mode="fit", directory=Path(folder), workers=pool
        )
        catalog = Catalog(batch.snapshot)
        vocabulary, ids = catalog.vocabulary, catalog.documents().select("id").collect()["id"]
        counts = sparse.csr_array((len(ids), len(vocabulary)))
        for shard in batch.shards:
            data = shard.load(len(vocabulary))
            entries = data.counts.tocoo()
            places = data.rows[data.document[entries.row]], entries.col
            counts += sparse.csr_array((entries.data, places), shape=counts.shape)
    return counts, vocabulary, ids.to_list()
