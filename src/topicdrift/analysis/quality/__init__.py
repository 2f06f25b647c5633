"""Score a model's topics.

In: `Fitted`, and perhaps new documents. Out: NPMI, diversity, perplexity and a table of
diagnostics. Start with `evaluate.py`; `scores.py` and `completion.py` have the formulas.
"""
