"""Refine the candidates by collapsed Gibbs sampling, and choose the number of topics.

In: spans, and `Candidates`. Out: `Refined`, each span's counts of words by topic, with the learned
smoothing. Start with `refinement.py`; `selection.py` merges and drops topics.
"""
