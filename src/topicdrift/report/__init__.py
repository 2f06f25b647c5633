"""Charts and pages.

In: a `Fitted` model, or a fitted graph model. Out: one self-contained HTML file, or single charts.
Start with `display.py`, the model's methods. `findings.py` computes the tables, `gallery.py` pairs
them with `charts/`, and `pages/` writes the page, whose scripts and styles are in `assets/`.
"""
