"""Split topics into finer ones, from the stored counts.

In: a model and its splits. Out: the same model with a column for every part, and the fitted one
beneath it. `finding.py` finds a topic's parts. Then start with `applying.py`, which calls the rest.
"""
