"""Models as text for a terminal.

In: a `Fitted` model, or a table. Out: lines on standard output.
Start with `overview.py` (a whole model) or `detail.py` (one topic). `layout.py` fits text to the
width, and `terminal.py` does all the writing.
"""
