"""Validation by people: a blind workbook for coders, and what their answers say of the topics.

In: a model, and later the filled sheets. Out: the workbook, and a table by topic. Start with
`workbook.py`, which `intrusions.py` and `sampling.py` fill, and then `scores.py`.
"""
