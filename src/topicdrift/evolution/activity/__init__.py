"""Decide in which periods, and for which groups, each topic is present or absent.

In: refined topics, and a sample of each period. Out: periods x topics `active`, its log odds, and
the events that follow. Start with `present_or_absent.py`; `evidence.py` counts what it weighs.
"""
