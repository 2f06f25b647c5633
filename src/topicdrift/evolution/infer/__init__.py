"""Give documents their mixtures of topics.

In: shards, topics, and which of them are active. Out: an `AssignedShard` for each shard, whose
files hold its mixtures, word counts and sums by cell. Start with `mixtures.py`; `new_documents.py`
serves documents that are no part of the model.
"""
