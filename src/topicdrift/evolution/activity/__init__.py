"""Decide in which periods, and for which groups, each topic is present or absent.

In: the `Evidence` of each cell. Out: `Judged`, with the states and the evidence for each event.
Start with `judging.py`; `hidden_chain.py` has the model, and `decoding.py` reads events from it.
"""
