"""Block models beside Leiden and spectral clustering, and all graph models on held-out links.

    python benchmarks/graphs.py GRAPHS [--quick] [--parts ...] [--rivals ...] [--models ...]

GRAPHS has a folder per graph, with edges.tsv, labels.tsv and perhaps features.npz. Times are CPU
seconds on one thread, with kernels already compiled and the rival's graph already built.
"""

import argparse
import logging
import multiprocessing
import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from machine import describe
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from topicdrift import graph as models

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.graph import planted
from tests.graph.blocks import documents

GRAPHS = ["football", "polbooks", "polblogs", "cora", "citeseer", "pubmed"]
OURS = ["BlockModel", "SparseBlockModel", "MixedMembership"]
LINK_MODELS = [*OURS, "LinkedDocuments", "LatentSpace", "ExchangeableGraph", "P1", "ERGM"]
ERGM_TERMS = "edges + gwesp(0.5)"
RIVALS = ["Leiden", "spectral"]
logging.getLogger("topicdrift").setLevel(logging.ERROR)


def load(folder):
    """Return the simple undirected graph and its labels."""
    edges, labels = (
        pl.read_csv(folder / name, separator="\t", infer_schema=False)
        for name in ("edges.tsv", "labels.tsv")
    )
    edges, n = edges.filter(pl.col("source") != pl.col("target")), labels.height
    ends = [column.replace_strict(labels["node"], np.arange(n)).to_numpy() for column in edges]
    matrix = sparse.csr_array((np.ones(edges.height), ends), shape=(n, n))
    return ((matrix + matrix.T) > 0).astype(float), labels["label"].rank("dense").to_numpy() - 1


def largest_component(adjacency, truth):
    components = connected_components(adjacency)[1]
    kept = np.flatnonzero(components == np.bincount(components).argmax())
    return adjacency[kept][:, kept], truth[kept]


def prepared(method, adjacency, n_blocks, seed):
    """Return the call to time, which gives labels."""
    if method == "Leiden":
        import igraph

        upper = sparse.triu(adjacency)
        graph = igraph.Graph(n=adjacency.shape[0], edges=np.column_stack([upper.row, upper.col]))
        random.seed(seed)
        return lambda: graph.community_leiden("modularity").membership
    if method == "spectral":
        return lambda: regularised_spectral(adjacency, n_blocks, seed)
    return lambda: getattr(models, method)(n_blocks, random_state=seed).fit_predict(adjacency)


def regularised_spectral(adjacency, n_blocks, seed):
    degrees = adjacency.sum(axis=1)
    scale = sparse.diags_array((degrees + degrees.mean()) ** -0.5)
    start = np.random.default_rng(seed).random(len(degrees))
    vectors = eigsh(scale @ adjacency @ scale, n_blocks, which="LA", v0=start, tol=1e-4)[1]
    return KMeans(n_blocks, n_init=10, random_state=seed).fit_predict(normalize(vectors))


def smoothed_tfidf(adjacency, words, n_blocks, seed):
    points = TruncatedSVD(16, random_state=seed).fit_transform(
        TfidfTransformer().fit_transform(words)
    )
    with_self = adjacency + sparse.eye_array(adjacency.shape[0])
    scale = with_self.sum(axis=1)[:, None] ** -0.5
    for _ in range(4):
        points = scale * (with_self @ (scale * points))
    return KMeans(n_blocks, n_init=10, random_state=seed).fit_predict(normalize(points))


def joint(adjacency, counts, n_blocks, seed):
    return models.LinkedDocuments(n_blocks, random_state=seed).fit(adjacency, counts).labels_


def unrefined(*arguments):
    with patch("topicdrift.graph.blocks.linked_model.refined", lambda *given: given[2]):
        return joint(*arguments)


def timed(call, *arguments, **keywords):
    start = time.process_time()
    return call(*arguments, **keywords), time.process_time() - start


def scores(truth, labels, seconds):
    table = contingency_matrix(truth, labels)
    accuracy = table[linear_sum_assignment(-table)].sum() / len(truth)
    return nmi(truth, labels), adjusted_rand_score(truth, labels), accuracy, seconds


def heading(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def row(*cells):
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def labelled(options):
    title = f"Largest component, true number of blocks, median of {len(options.seeds)} seeds"
    heading(title, "Graph", "Method", "NMI", "ARI", "Accuracy", "Seconds")
    for name in GRAPHS[:2] if options.quick else GRAPHS:
        adjacency, truth = largest_component(*load(options.graphs / name))
        for method in [*OURS, *options.rivals]:
            calls = (prepared(method, adjacency, truth.max() + 1, seed) for seed in options.seeds)
            row(name, method, *np.median([scores(truth, *timed(call)) for call in calls], axis=0))


def words(options):
    heading("Words and links, whole graph", "Graph", "Method", "NMI", "ARI", "Accuracy", "Seconds")

    for name in ["cora"] if options.quick else ["cora", "citeseer"]:
        adjacency, truth = load(options.graphs / name)
        given = adjacency, sparse.load_npz(options.graphs / name / "features.npz"), truth.max() + 1
        for method, call in [("LinkedDocuments", joint), ("smoothed TF-IDF", smoothed_tfidf)]:
            runs = [scores(truth, *timed(call, *given, seed)) for seed in options.seeds]
            row(name, method, *np.median(runs, axis=0))


def planted_words(options):
    seeds, calls = options.seeds[:3], (joint, unrefined, smoothed_tfidf)
    title = f"Words and links, planted blocks, mean NMI of {len(seeds)} graphs"
    heading(title, "Graph", "LinkedDocuments", "Without refinement", "Smoothed TF-IDF")
    for name, draw in documents.CASES.items():
        runs = []
        for seed in seeds:
            adjacency, counts, truth = draw(seed)
            given = adjacency, sparse.csr_array(counts), documents.N_BLOCKS, seed
            runs.append([nmi(truth, call(*given)) for call in calls])
        row(name, *np.mean(runs, axis=0))


def links(options):
    seeds = options.seeds[:3]
    title = f"A tenth of the links held out, defaults, mean of {len(seeds)} seeds"
    heading(title, "Graph", "Model", "AUC", "Error", "Log loss", "Note")
    for name in ["football"] if options.quick else ["football", "polblogs", "cora"]:
        folder = options.graphs / name
        counts = sparse.load_npz(path) if (path := folder / "features.npz").exists() else None
        tables = []
        for seed in seeds:
            entrants = {own: getattr(models, own)(random_state=seed) for own in LINK_MODELS}
            entrants["ERGM"].set_params(terms=ERGM_TERMS)
            if counts is None:
                del entrants["LinkedDocuments"]
            chosen = {own: model for own, model in entrants.items() if own in options.models}
            graph = load(folder)[0]
            tables.append(models.score_links(graph, chosen, words=counts, random_state=seed))
        # A model that refuses one seed's graph gets no mean, or it would be of other links.
        figures = pl.col("auc", "auc_error", "log_loss")
        means = pl.when(~figures.has_nulls()).then(figures.mean()), pl.col("note").max()
        table = pl.concat(tables).group_by("model", maintain_order=True).agg(*means)
        for model, auc, error, loss, note in table.sort(
            "auc", descending=True, nulls_last=True
        ).rows():
            row(name, model, auc or "", error or "", f"{loss:#.3g}" if loss else "", note or "")


def large(options):
    n = 10_000 if options.quick else 100_000
    title = f"{n:,} nodes, {10 * n:,} edges, 20 blocks, half the edges between blocks"
    heading(title, "Method", "Blocks given", "Blocks found", "NMI", "Seconds", "Peak MB")
    runs = [("BlockModel", 20), ("BlockModel", None)]
    runs += [(rival, None if rival == "Leiden" else 20) for rival in options.rivals]
    for method, n_blocks in runs:
        # A process each, so that the peak is this method's.
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
            row(method, n_blocks or "no", *pool.submit(large_run, method, n, n_blocks).result())


def large_run(method, n, n_blocks):
    warm_up()
    adjacency, truth = planted.communities(n, 20, 20, 0.5)
    with threadpool_limits(1):
        labels, seconds = timed(prepared(method, adjacency, n_blocks, 0))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    return len(set(labels)), nmi(truth, labels), seconds, peak // 10**6


def recovery(options):
    heading("Planted truths", "Task", "Measure", "Result", "Seconds")
    random_graph, football = (
        planted.communities(2000, 1, 10, 0)[0],
        load(options.graphs / "football")[0],
    )
    two_sided = planted.planted([800, 1200], np.array([[0.001, 0.015], [0.015, 0.001]]))[0]
    for name, adjacency in [
        ("Random", random_graph),
        ("football", football),
        ("Near-bipartite", two_sided),
    ]:
        model, seconds = timed(models.BlockModel().fit, adjacency)
        row(f"{name} graph", "blocks chosen", model.n_blocks_, seconds)
    cases = [(2000, 4, 0.1), (2000, 5, 0.3), (2000, 10, 0.1), (20_000, 10, 0.1)]
    for n, n_blocks, alpha in cases[: 1 if options.quick else None]:
        adjacency, truth = planted.mixed(n, n_blocks, 30, alpha)
        model, seconds = timed(models.MixedMembership(n_blocks).fit, adjacency)
        task = f"Mixed, {n:,} nodes, {n_blocks} roles, α {alpha}"
        row(task, "correlation", planted.correlation(truth, model.memberships_), seconds)
    for idle in ["absent", "scattered", "background"][: 1 if options.quick else None]:
        rows, active, history = planted.evolving(idle=idle)
        fit = models.CommunityEvolution(n_jobs=1).fit
        model, seconds = timed(fit, planted.as_table(rows), time="period")
        row(
            f"12 periods, idle members {idle}",
            "event F1",
            planted.event_f1(model, active, history),
            seconds,
        )


def warm_up():
    adjacency = planted.communities(400, 2, 10, 0.1)[0]
    for method in OURS:
        prepared(method, adjacency, 2, 0)()
    models.LinkedDocuments(2).fit(adjacency, adjacency)


def main():
    every = labelled, words, planted_words, links, large, recovery
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("graphs", type=Path, help="the folder of labelled graphs")
    parser.add_argument("--quick", action="store_true", help="small graphs and one seed")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--rivals", nargs="*", choices=RIVALS, default=RIVALS)
    # ERGM runs only if it is named, as its chains take long on a graph such as polblogs.
    parser.add_argument("--models", nargs="+", choices=LINK_MODELS, default=LINK_MODELS[:-1])
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    options.seeds = range(options.first_seed, options.first_seed + (1 if options.quick else 5))
    print(describe("scikit-learn", *(["igraph"] if "Leiden" in options.rivals else [])))
    warm_up()
    with threadpool_limits(1):
        for name in options.parts:
            parts[name](options)


if __name__ == "__main__":
    main()
