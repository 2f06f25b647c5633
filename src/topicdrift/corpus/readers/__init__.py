"""Read each kind of input as rows.

In: a `Source`: files, folders, a data frame, texts or a count matrix. Out: frames with each row's
text, time, group and id, not yet interpreted; or checked counts.
Start with `source.py`, then `inputs.py`. `sorting.py` tells documents from tables. For a table,
`tables.py` picks a reader from `tabular/`, `nested/` or `exports/`. `folders.py` reads documents,
with `documents/` for those that are no plain text, and `bags.py` reads bags of words.
"""
