"""Repeat the paper's experiments, with topicdrift beside its rivals, and print Markdown tables.

    python benchmarks/compare.py speeches.csv --text text --time date --group party [--quick]
    python benchmarks/compare.py acl ungd        # with the yardstick on PYTHONPATH

Every tool gets the same counts, split, scorer and threads. The rivals are the dependency group
`rivals`; one that is not installed is left out. Each run is kept in --cache, so parts share runs
and a stopped benchmark goes on where it was. Empty that folder to time everything afresh.
"""

import argparse
import logging
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from compare_tools import RIVALS
from printing import remark

PARTS = ["targets", "table1", "chart", "stability", "forecast", "figure4", "planted"]
YARDSTICK = ["acl", "ungd"]
DEFAULTS = {"topics": 100, "cap": 60, "reference_cap": 1200, "seeds": 5, "planted_seeds": 3}
QUICK = {"topics": 20, "cap": 1, "reference_cap": 2, "seeds": 2, "planted_seeds": 1}
QUICK_TOKENS = 150_000


def parse():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("corpora", nargs="*", default=YARDSTICK, help="tables of texts, or acl or ungd")
    for column in ("text", "time", "group"):
        add(f"--{column}", metavar="COLUMN", help=f"the table's {column} column")
    add("--period", default="auto", type=_width, help="as for `topicdrift fit`")
    add("--language", default="en", help="as for `topicdrift fit`")
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--rivals", nargs="*", choices=RIVALS, default=list(RIVALS))
    for name, choices in [
        ("presets", ["auto", "paper"]),
        ("models", ["SDM", "DM", "SDDM", "CoSAC"]),
    ]:
        add(f"--{name}", nargs="*", choices=choices, default=choices, help="the rows of Table 1")
    add("--threads", type=int, default=1)
    add("--topics", type=int, help="for the rivals and the targets; default 100")
    add("--cap", type=float, help="seconds for each rival; default 60")
    add("--reference-cap", type=float, help="seconds for tomotopy's 500 sweeps; default 1200")
    add("--seeds", type=int, help="runs compared for stability; default 5")
    add("--planted-seeds", type=int, help="corpora drawn for each planted case; default 3")
    add("--quick", action="store_true", help="a small sample, 20 topics and caps of a second")
    add("--cache", type=Path, default=Path(".benchmarks"), help="default .benchmarks")
    add("--charts", type=Path, help="the folder for the SVG charts; default: the cache")
    parser.set_defaults(**(QUICK if parser.parse_args().quick else DEFAULTS))
    options = parser.parse_args()
    options.charts = options.charts or options.cache
    if set(options.corpora) & set(YARDSTICK) and not find_spec("yardstick"):
        parser.error("name a table of texts; acl and ungd need the yardstick on PYTHONPATH")
    if options.seeds < 2 or min(vars(options)[name] for name in [*DEFAULTS, "threads"]) <= 0:
        parser.error("numbers must be above zero, and --seeds at least 2")
    return options


def _width(text):
    return int(text) if text.isdigit() else text


def splitter(corpus, options):
    """Return a function that gives the corpus's split under either protocol."""
    from compare_corpora import count_table, from_yardstick, split_counts

    from topicdrift.corpus.readers.source import Source

    if corpus not in YARDSTICK:
        source = Source(corpus, text=options.text, time=options.time, group=options.group)
        counted = count_table(source, options.period, options.language)

    @cache
    def split_for(forecast):
        if corpus in YARDSTICK:
            split = from_yardstick(corpus, forecast, options.cache)
        else:
            split = split_counts(*counted, forecast)
        return split.thinned(QUICK_TOKENS) if options.quick else split

    return split_for


def compare(options):
    import compare_parts
    from compare_runs import Runner
    from machine import describe

    rivals = [name for name in options.rivals if find_spec(RIVALS[name].module)]
    if absent := [name for name in options.rivals if name not in rivals]:
        remark(f"Left out, as not installed: {', '.join(absent)}. Try: pip install --group rivals")
    print(describe(*dict.fromkeys(RIVALS[name].package for name in rivals)))
    caps = options.cap, options.reference_cap
    runner = Runner(options.cache, options.threads, options.topics, *caps, rivals)
    parts = [part for part in options.parts if part != "planted"]
    for corpus in options.corpora if parts else []:
        split_for = splitter(corpus, options)
        comparison = compare_parts.Comparison(Path(corpus).stem, split_for, runner, options)
        for part in parts:
            getattr(compare_parts, part)(comparison)
    if "planted" in options.parts:
        if find_spec("yardstick"):
            from compare_planted import planted

            planted(runner, options)
        else:
            remark("Left out, as they need the yardstick: the planted corpora.")


def main():
    options = parse()
    os.environ["POLARS_MAX_THREADS"] = str(options.threads)  # Read when polars is imported.
    logging.getLogger("gensim").setLevel(logging.ERROR)
    import scipy.linalg  # noqa: F401  Its BLAS must be loaded to be limited.
    from threadpoolctl import threadpool_limits

    from topicdrift import TopicdriftError

    try:
        with threadpool_limits(options.threads):
            compare(options)
    except TopicdriftError as error:
        remark(str(error))
        raise SystemExit(2) from None


if __name__ == "__main__":
    main()
