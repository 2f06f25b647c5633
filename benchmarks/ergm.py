"""The speed of `ERGM` beside R's ergm and the Rust package ergmx, on faux.mesa.high with gwesp.

    python benchmarks/ergm.py [--rscript RSCRIPT] [--ergmx PYTHON] [--runs N]

RSCRIPT has the package ergm, which supplies the graph, and PYTHON has ergmx and networkx. Each tool
keeps its defaults, except that none computes the log-likelihood. Times are CPU seconds on one
thread, with kernels already compiled. Ours include reading the files.
"""

import argparse
import logging
import time
from tempfile import TemporaryDirectory

import ergm_rivals as rivals
import numpy as np
import polars as pl
from machine import describe
from printing import table, target

from topicdrift.graph import ERGM

GRAPH = "faux.mesa.high"
TERMS = 'edges + nodematch("Grade") + nodematch("Race") + gwesp(0.25, fixed=TRUE)'


def fit_ours(tables, terms, seeds):
    """The table that the rivals give."""
    fits = []
    for seed in seeds:
        start = time.process_time()
        model = ERGM(terms, random_state=seed, n_jobs=1).fit(tables[0], nodes=tables[1], id="id")
        seconds = time.process_time() - start
        fits.append(model.coefficients().with_columns(seed=seed, seconds=seconds))
    return pl.concat(fits)


def by_run(fits, column):
    return fits[column].to_numpy().reshape(fits["seed"].n_unique(), -1)


def seconds(fits):
    return float(np.median(by_run(fits, "seconds")[:, 0]))


def stated_errors(fits):
    """Each coefficient's Monte Carlo error, by the tool's own account."""
    return np.sqrt((by_run(fits, "mc_error") ** 2).mean(axis=0))


def row(name, fits):
    estimates, errors = by_run(fits, "estimate"), by_run(fits, "error").mean(axis=0)
    spread = np.sqrt((estimates.var(axis=0, ddof=1) / errors**2).mean())
    stated = f"{(stated_errors(fits) / errors).max():.1%}" if "mc_error" in fits else ""
    listed = [", ".join(f"{value:.3f}" for value in own) for own in (estimates.mean(0), errors)]
    return name, f"{seconds(fits):.2f}", *listed, stated, f"{spread:.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--ergmx", metavar="PYTHON")
    parser.add_argument("--runs", type=int, default=5, choices=range(2, 101), metavar="N")
    arguments = parser.parse_args()
    logging.getLogger("topicdrift").setLevel(logging.ERROR)
    seeds = range(arguments.runs)
    print(describe())
    with TemporaryDirectory() as folder:
        version = rivals.export(arguments.rscript, folder, [GRAPH])
        tables = rivals.files(folder, GRAPH)
        fit_ours(tables, TERMS, [0])
        ours = fit_ours(tables, TERMS, seeds)
        theirs = rivals.fit_r(arguments.rscript, tables, TERMS, seeds)
        fits = {"topicdrift": ours, f"R's ergm {version}": theirs}
        if python := arguments.ergmx:
            name = f"ergmx {rivals.ergmx_version(python)}"
            fits[name] = rivals.fit_ergmx(python, tables, TERMS, seeds)
    table(
        f"{GRAPH} ~ {TERMS}",
        ["Tool", "Seconds", "Estimates", "Errors", "Monte Carlo error", "Spread over seeds"],
        (row(name, own) for name, own in fits.items()),
        f"Median seconds and mean estimates of {len(seeds)} seeds. The last two columns are shares "
        "of the standard error: the largest that the tool states, and the root mean square seen.",
    )
    noise = (stated_errors(ours) / stated_errors(theirs)).max()
    targets = [
        target("Times as fast as R", seconds(theirs) / seconds(ours), 5, most=False),
        target("Monte Carlo error over R's, worst coefficient", noise, 1, most=True),
    ]
    table("Targets", ["Figure", "Measured", "Target", "Met"], targets)


if __name__ == "__main__":
    main()
