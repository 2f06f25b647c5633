"""Smooth a topic's words over periods.

In: counts of words by topic, each at its time. Out: the weight of each as seen from any one time,
and the word prior that those weights give. Start with `smoothing.py`, which has the formula.
"""
