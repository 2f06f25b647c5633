"""The fitted model, read from its parts.

In: a snapshot. Out: `Fitted`, through which everything reads a model, and the `History` that an
update starts from. Start with `fitted.py`; docs/format.md describes the parts.
Only `history.py` may import numba, so that `show` and `export` start quickly.
"""
