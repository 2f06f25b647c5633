"""Files and tables to periods, tokens, a vocabulary and sparse counts.

In: a `Source` (the documents) and a `Reading` (the settings). Out: a snapshot with shards, a
vocabulary and a table of documents, which later stages read through `stored/catalog.py`.
Start with `build/ingest.py`, which calls on `readers/`, `time/` and `text/` in that order.
"""
