"""The corpus as a model stores it. Quick to import: it loads no kernel.

In: a snapshot. Out: its settings, vocabulary, documents and shards, read on demand.
Start with `catalog.py`, then `shard.py`.
"""
