"""Say what each topic is about.

In: a model's counts of words by topic. Out: ranked words and phrases, labels, and similarities
between topics. Start with `describe.py`, then `labels.py`.
"""
