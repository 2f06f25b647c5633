"""The exchangeable graph model: a string of bits for each node, and links from shared bits.

In: a network. Out: the strings, the probability that each bit gives a link, and simulated graphs.

Start with `estimator` and `strings`. `search` adds the bits of `proposals`, lets `flips` settle who
holds them, and drops those that `rates` finds not worth describing. `simulation` draws graphs.
"""
