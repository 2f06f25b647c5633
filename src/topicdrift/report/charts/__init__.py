"""Vega-Lite charts.

In: tables whose columns each function's docstring names, or a fitted graph. Out: a `Chart`.
Start with `chart.py`, then `share_charts.py`. `style.py` and `time_axis.py` hold what they share.
"""
