"""`ERGM` against R's ergm on that package's data sets, with every term.

    python benchmarks/ergm_agreement.py [--rscript RSCRIPT] [--keep FOLDER]

FOLDER keeps R's fits for later runs.
"""

import argparse
import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

import ergm_rivals as rivals
import numpy as np
import polars as pl
from ergm import fit_ours
from machine import describe
from printing import table

GWESP, MESA = "gwesp(0.25, fixed=TRUE)", 'nodematch("Grade") + nodematch("Race")'
MODELS = [
    ("flomarriage", 'edges + nodecov("wealth") + absdiff("priorates")'),
    ("samplike", 'edges + nodefactor("group") + nodematch("group", diff=TRUE)'),
    ("faux.mesa.high", f'edges + {MESA} + nodefactor("Race") + absdiff("Grade")'),
    ("faux.desert.high", 'edges + nodecov("grade") + absdiff("grade") + nodefactor("sex")'),
    ("flomarriage", "edges + triangle"),
    ("flobusiness", "edges + gwdegree(0.5, fixed=TRUE)"),
    ("samplike", 'edges + mutual + nodematch("group")'),
    ("samplike", 'edges + mutual + nodematch("group") + triangle'),
    ("kapferer", f"edges + {GWESP}"),
    ("ecoli2", f"edges + gwdegree(0.25, fixed=TRUE) + {GWESP}"),
    ("samplike", f'edges + mutual + nodematch("group") + {GWESP}'),
    ("faux.desert.high", 'edges + nodematch("grade") + gwodegree(0.5, fixed=TRUE)'),
    ("samplike", "edges + mutual + gwidegree(0.5, fixed=TRUE)"),
]


def compare(rscript, folder, graph, terms):
    tables, kept = rivals.files(folder, graph), folder / f"{graph}.{crc32(terms.encode())}.csv"
    if not kept.exists():
        rivals.fit_r(rscript, tables, terms, [0]).write_csv(kept)
    ours, theirs = fit_ours(tables, terms, [0]), pl.read_csv(kept, infer_schema_length=None)

    def gaps(column):
        return abs(ours[column].to_numpy() - theirs[column].to_numpy())

    noise = np.hypot(ours["mc_error"], theirs["mc_error"].cast(float)).to_numpy()
    return (
        graph,
        terms.replace('"', "").replace(", fixed=TRUE", ""),
        f"{gaps('observed').max():.0e}",
        f"{gaps('estimate').max():.0e}",
        f"{(gaps('estimate') / noise).max():.1f}" if noise.all() else "exact",
        f"{gaps('error').max():.0e} ({(gaps('error') / theirs['error'].to_numpy()).max():.1%})",
        *(f"{own['seconds'][0]:.2f}" for own in (ours, theirs)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    logging.getLogger("topicdrift").setLevel(logging.ERROR)
    print(describe())
    with TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        version = rivals.export(arguments.rscript, folder, {graph for graph, _ in MODELS})
        fit_ours(rivals.files(folder, "flomarriage"), "edges + triangle", [0])
        differences = ["Statistic", "Estimate", "In Monte Carlo errors", "Standard error"]
        table(
            f"The largest differences from R's ergm {version}",
            ["Graph", "Terms", *differences, "Our seconds", "R's seconds"],
            (compare(arguments.rscript, folder, *model) for model in MODELS),
        )


if __name__ == "__main__":
    main()
