"""The latent distance model of Hoff, Raftery and Handcock (2002), with node effects.

In: a network. Out: each node's position and effects, and the probability of any link.

Start with `estimator` and `search`. `starts` proposes layouts, and `ascent` improves the
`posterior` from each, with a `learner` for positions and one for effects, under learned `priors`.
Its `gradient` sums over one node from each of the `strata`, not over all pairs.
"""
