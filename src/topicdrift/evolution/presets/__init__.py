"""The two methods, each one object that calls its stages in order.

In: a `Step`, and the `History` before it. Out: an `Outcome`. Start with `auto.py`, the default;
`paper.py` is the published method. `choice.py` is the only code that reads the preset's name.
"""
