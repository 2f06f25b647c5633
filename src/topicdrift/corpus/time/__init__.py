"""Dates, calendars and periods.

In: a column of times, and a period's width or "auto". Out: a `Calendar`, and each row's key.
Start with `periods.py`. It reads the column with `times.py`, which settles its order with
`orders.py`. `dates.py` reads one date, for the readers of exports too.
"""
