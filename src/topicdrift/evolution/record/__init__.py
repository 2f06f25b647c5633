"""Turn what was fitted into parts of the model.

In: a step's `Outcome`, or documents of closed periods. Out: a new snapshot, not yet committed.
Start with `outcome.py`, then `model_parts.py`.
"""
