"""Fit local topics in each pool, and match them across pools.

In: stretches of pools, and the topics that the model already has. Out: `Candidates`, the rough
topics that refinement starts from. Start with `local_topics.py`, then `candidates.py`.
"""
