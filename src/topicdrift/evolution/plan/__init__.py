"""Decide which documents are fitted together.

In: shards. Out: *steps*, fitted one after another; within a step, a sample for discovery and
*spans* for refinement, or the published method's *pools*. Start with `steps.py`.
"""
