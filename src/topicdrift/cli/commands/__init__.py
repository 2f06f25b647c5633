"""One module for each command, holding a function of the same name.

In: parsed flags. Out: a call of the public API, and its result printed or saved.
Start with `show.py` or `fit.py`. A function's docstring is its `--help`, and it imports its heavy
parts when it runs, so that `--help`, `show` and `export` load neither numba nor scikit-learn.
"""
