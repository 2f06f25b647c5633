"""Tests of a researcher's claims: effects, changes between windows, and a second model's verdict.

In: `Fitted`, and a formula, two windows or another `Fitted`. Out: a polars frame, and notices.
Start with the first of a line:

    effects      formulas, variables, metadata: from a formula and tables to a design
    changes      windows: from what users type to periods
    estimates    design, regression, spread, clusters, misreading: the numbers of those two
    comparison   likeness, alignment, shared_events
"""
