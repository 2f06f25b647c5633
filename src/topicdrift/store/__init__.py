"""Versioned folders of immutable parts, committed atomically. It knows no model.

In: named files and JSON metadata. Out: a `Snapshot`, in memory or opened from a folder.
Start with `snapshot.py`, then `folder.py`, which commits one. `workspace.py` keeps a fit's
unfinished work so that it can resume.
"""
