"""P1, LatentSpace and ExchangeableGraph, on planted and on real graphs.

    python benchmarks/node_models.py GRAPHS [--quick] [--parts ...] [--jobs N]

GRAPHS has a folder per graph, with edges.tsv. Times are CPU seconds with kernels already compiled.
The part `large` gives wall seconds too, on `--jobs` threads; all else runs on one.
"""

import argparse
import logging
import sys
import time
from pathlib import Path

import numpy as np
from machine import describe
from printing import table
from scipy.sparse.csgraph import connected_components
from threadpoolctl import threadpool_limits

from topicdrift.graph import P1, ExchangeableGraph, LatentSpace, score_links
from topicdrift.graph.readers.inputs import read_edges

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.graph.exchangeable.planted_bits import bit_f1, planted_bits
from tests.graph.latent.spaces import distance_correlation, planted_space
from tests.graph.p1.plain import coverage
from tests.graph.planted import communities

GRAPHS = ["karate", "football", "polbooks", "polblogs", "cora", "citeseer", "pubmed"]
logging.getLogger("topicdrift").setLevel(logging.ERROR)


def timed(call, *arguments):
    start = time.process_time()
    return call(*arguments), f"{time.process_time() - start:.2f}"


def some(cases, options):
    return cases[:1] if options.quick else cases


def load(options, name, directed=False):
    return read_edges(options.graphs / name / "edges.tsv", directed=directed).network()


def p1(options):
    def covered(n, intercept, reciprocity, n_graphs):
        found = coverage(P1, n, intercept, reciprocity, n_graphs)
        shares = (f"{found[name]:.2f}" for name in terms)
        return n, f"{found['degree']:.1f}", reciprocity, n_graphs, *shares

    terms = ["sender", "receiver", "reciprocity", "corrected", "intercept"]
    cases = [(30, -1.5, 1.5, 400), (100, -3, 4, 200), (1000, -6, 4, 100)]
    columns = ["Nodes", "Mean out-degree", "Reciprocity", "Graphs", *terms]
    table("Coverage of 95% intervals", columns, (covered(*case) for case in some(cases, options)))

    n = 10_000 if options.quick else 100_000
    activity = np.random.default_rng(0).lognormal(-0.5, 1, n)
    graphs = {name: load(options, name, True).adjacency for name in ("polblogs", "cora")}
    graphs["log-normal degrees"] = communities(n, 1, 10, 0, directed=True, activity=activity)[0]
    rows = (
        (name, graph.shape[0], graph.nnz, n_classes(graph), timed(P1().fit, graph)[1])
        for name, graph in graphs.items()
    )
    table("P1, directed", ["Graph", "Nodes", "Edges", "Pairs of degrees", "Seconds"], rows)


def n_classes(graph):
    links = graph > 0
    return len(set(zip(links.sum(axis=0), links.sum(axis=1), strict=True)))


def recovered(shape, n, width, degree, spread=0.5, directed=False, n_jobs=1):
    graph, points, _ = planted_space(shape, n, width, degree, spread=spread, directed=directed)
    start = time.perf_counter()
    model, seconds = timed(LatentSpace(points.shape[1], n_jobs=n_jobs).fit, graph)
    wall = f"{time.perf_counter() - start:.1f}"
    component = connected_components(graph, directed=False)[1]
    largest = np.flatnonzero(component == np.bincount(component).argmax())
    scores = [distance_correlation(points, model.positions_, nodes) for nodes in (largest, None)]
    kind = shape + ", directed" * directed
    sizes = n, graph.nnz // (2 - directed), round(width), spread
    return kind, *sizes, *(f"{score:.3f}" for score in scores), seconds, wall


_RECOVERY = ["Shape", "Nodes", "Edges", "Width", "Effects' spread", "Largest component", "All"]


def spaces(options):
    cases = [
        ("cloud", 200, 2, 40),
        ("cloud", 200, 1, 60),
        ("cloud", 2000, 3, 20, 0.5, True),
        ("cloud", 5000, 5, 20, 1.2),
        ("clusters", 2000, 4, 20),
        ("ring", 2000, 10, 20),
        ("ball", 2000, 3, 20),
        ("square", 10_000, 25, 10),
    ]
    rows = (recovered(*case)[:-1] for case in some(cases, options))
    table("Correlation of planted and fitted distances", [*_RECOVERY, "Seconds"], rows)


def large(options):
    n = 10_000 if options.quick else 100_000
    cases = [("square", n, 0.19 * n**0.5, 20), ("cloud", n, 5, 20)]
    rows = (recovered(*case, n_jobs=options.jobs) for case in some(cases, options))
    table(f"The same, on {options.jobs} threads", [*_RECOVERY, "Seconds", "Wall seconds"], rows)


def links(options):
    def scored(name):
        network, model = load(options, name), LatentSpace(n_jobs=1)
        seeds = range(1 if options.quick else 10 if network.n_edges < 1000 else 3)
        tables = [score_links(network, {"ours": model}, random_state=seed) for seed in seeds]
        aucs = [
            [own.filter(model=key)["auc"][0] for own in tables] for key in ("ours", "Adamic-Adar")
        ]
        seconds = timed(model.fit, network)[1]
        expected = f"{expected_edges(model) / network.n_edges:.3f}"
        return name, len(seeds), *(f"{np.mean(own):.3f}" for own in aucs), expected, seconds

    columns = ["Graph", "Splits", "AUC", "Adamic-Adar", "Expected / observed edges", "Seconds"]
    names = some(["football", "polblogs", "cora"], options)
    table("LatentSpace on held-out links", columns, map(scored, names))


def expected_edges(model):
    return model._link_probabilities(*np.triu_indices(len(model.nodes_), 1)).sum()


def bits(options):
    def planted(n, n_bits, *rest):
        graph, truth = planted_bits(n, n_bits, *rest)
        model, seconds = timed(ExchangeableGraph().fit, graph)
        found = model.n_bits_, f"{bit_f1(truth, model.bits_):.3f}"
        return n, graph.nnz // 2, n_bits, *rest[:2], *found, seconds, timed(model.simulate)[1]

    def real(name, directed):
        network = load(options, name, directed)
        model, seconds = timed(ExchangeableGraph().fit, network)
        ratio = np.mean([graph.nnz for graph in model.simulate(100)]) / network.adjacency.nnz
        return name + ", directed" * directed, model.n_bits_, f"{ratio:.3f}", seconds

    cases = [
        (300, 4, 0.5, 0.3, 0.01),
        (300, 8, 0.5, 0.2, 0.01),
        (1000, 5, 0.3, 0.05, 0.002),
        (2000, 20, 0.08, 0.15, 0.001),
        (100_000, 30, 0.04, 0.004, 0.00001),
    ]
    columns = ["Nodes", "Edges", "Bits", "Frequency", "Probability", "Bits found", "F1"]
    rows = (planted(*case) for case in some(cases, options))
    table("Planted bits", [*columns, "Seconds to fit", "Seconds to simulate"], rows)
    cases = [*((name, False) for name in GRAPHS), ("polblogs", True), ("cora", True)]
    rows = (real(*case) for case in some(cases, options))
    table("Mean of 100 simulated graphs", ["Graph", "Bits", "Density / observed", "Seconds"], rows)


def main():
    parts = {part.__name__: part for part in (p1, spaces, large, links, bits)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("graphs", type=Path, help="the folder of real graphs")
    parser.add_argument("--quick", action="store_true", help="the first case of each part")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--jobs", type=int, default=2, help="threads for the part `large`")
    options = parser.parse_args()
    print(describe("scipy"))
    warming = communities(400, 2, 10, 0.1)[0]
    for model in (LatentSpace(n_iter=20), ExchangeableGraph()):
        model.fit(warming)
    with threadpool_limits(1):
        for name in options.parts:
            parts[name](options)


if __name__ == "__main__":
    main()
