"""Exponential random graph models: P(graph) ∝ exp(coefficients · statistics(graph)).

In: a graph, its nodes' attributes and a formula. Out: coefficients with their errors, simulated
graphs, and goodness of fit.

Start with `estimator`. `formula` parses the terms, and `design` turns them into arrays. `exact`
fits the terms under which dyads are independent. With others, `start` finds first coefficients, and
`monte_carlo` improves them from the graphs that `chains` draws with the kernels of `sampler` and
`toggles`. All three climb with `newton`. `mixing` and `degeneracy` judge the draws, and `failures`
words the refusals. `goodness` compares simulated graphs with the observed one.
"""
