import polars as pl


def read_delimited(path, options):
    yield pl.read_csv(
        path,
        infer_schema=False,
        has_header=options.header,
        separator="\t" if path.suffix == ".tsv" else ",",
    )
