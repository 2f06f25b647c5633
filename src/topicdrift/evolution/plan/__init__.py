"""Decide which documents are fitted together.

In: shards. Out: *steps*, fitted one after another; within a step, *pools* for discovery and *spans*
for refinement. Start with `steps.py`, then `pools.py` and `spans.py`.
"""
