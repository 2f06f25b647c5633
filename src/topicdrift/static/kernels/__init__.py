"""Compiled Gibbs samplers and their tables. Nothing here is an estimator.

In: documents as arrays of tokens, count tables, priors and a random state. Out: each token's topic
and the counts, changed in place.

Start with `dense`, the default sampler's checked interface, or `chain`, which holds its state.
Beneath them are `collapsed` and `fixed` (the two sweeps), `interleaved` (the draw they share) and
`lanes` (SIMD). `sparse_lda` and `alias` are the other samplers, and `priors` learns alpha and beta.
`cvb0` reads documents without sampling, `draining` makes tables sparse, and `products` multiplies
matrices, as `table_rows` does for one document. `tallies` lists a shard's counts, and `tying`
serves hierarchical LDA and DCM-LDA.
"""
