"""`topicdrift evaluate`."""

from pathlib import Path
from typing import Any

from topicdrift.cli.options import (
    DEFAULT_INPUT,
    File,
    Input,
    Jobs,
    Model,
    table_file,
)
from topicdrift.cli.printing.terminal import say


def evaluate(
    model: Model,
    /,
    *inputs: Path,
    out: File = None,
    jobs: Jobs = -1,
    source: Input = DEFAULT_INPUT,
) -> None:
    """Score a model, and flag junk and near-duplicate topics.

    Parameters
    ----------
    inputs
        Held-out documents, to measure perplexity on. Columns default to the model's.
    out
        Also write every topic's diagnostics to a .csv, .tsv, .parquet, .xlsx, .dta or .sav file.
    """
    from topicdrift.analysis.export import write_table
    from topicdrift.evolution.stored.curated import open_model

    path = table_file(out, *inputs, source.metadata, source.vocabulary)
    fitted = open_model(model)
    from topicdrift.analysis.quality import evaluate as evaluation
    from topicdrift.corpus.readers.source import Source

    new = Source(list(inputs), **source.keywords()) if inputs else None
    result = evaluation.evaluate(fitted, new, n_jobs=jobs)
    if path is not None:
        write_table(result["diagnostics"], path)
    _print_scores(result)
    _print_diagnostics(result["diagnostics"].to_dicts())


def _print_scores(result: dict[str, Any]) -> None:
    from topicdrift.runtime.progress import counted

    if "perplexity" in result:
        documents = counted(result["documents"], "document")
        say(f"Perplexity {result['perplexity']:>8.1f}  on {documents}; lower is better")
        say(f"Baseline   {result['baseline_perplexity']:>8.1f}  from word frequencies alone")
    coherence = result["diagnostics"]["coherence"].mean()
    say(f"Coherence  {coherence:>8.3f}  how much top words co-occur, from -1 to 1")
    say(
        f"NPMI       {result['npmi']:>8.3f}  the same within each period; thin periods pull it down"
    )
    say(f"Diversity  {result['diversity']:>8.3f}  the share of top words that are distinct")
    if "perplexity" not in result:
        say("Name a file of new documents to measure perplexity too.")


def _print_diagnostics(rows: list[dict[str, Any]]) -> None:
    from topicdrift.analysis.quality.evaluate import FLAGS
    from topicdrift.cli.printing import layout

    width = layout.line_width() - 56
    say()
    say(f"  id  {'topic':<{width}}  share coherence distance spread     nearest", bold=True)
    for row in rows:
        say(
            f"{row['topic']:>4}  {layout.padded(row['label'], width)} "
            f"{layout.percent(row['share']):>6} {row['coherence']:>9.2f} {row['distance']:>8.2f} "
            f"{row['spread']:>6.0f} {row['nearest']:>4} ({row['similarity']:.2f})"
            + ("  !" if row["flags"] else "")
        )
    say()
    for flag, (_, meaning) in FLAGS.items():
        flagged = [str(row["topic"]) for row in rows if flag in row["flags"]]
        if flagged:
            layout.say_wrapped(f"{flag} ({meaning}): {', '.join(flagged)}", "! ")
    if not any(row["flags"] for row in rows):
        say("No topic is flagged as junk or as a near-duplicate.")
