"""Find the partition of a graph with the shortest description under a stochastic block model.

In: a `Network`, the forms to try, and perhaps a number of blocks. Out: a `Partition`.

Start with `fitting.best_partition`. `search` takes starts from `spectral` and `modularity`, and
improves each as a `partition`, whose kernels are in `moves` and read the layout in `links`.
"""
