"""Read flat tables: delimited text, spreadsheets, and the files of statistical programs.

In: a file. Out: frames, one for each batch of rows.
`delimited.py` and `sheets.py` split a file into rows of fields, and `grids.py` makes a table of
those. Edge lists use the same steps.
"""
