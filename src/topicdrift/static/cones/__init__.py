"""Conic scan-and-cover (CoSAC): topics, and their number, from the geometry of the documents.

In: a documents x words matrix of counts. Out: topics x words.

Start with `whitened`, the default: it projects the documents (`spectrum`), covers them with cones,
and improves the cones' topics by Gibbs sampling. Its numbers are in `tuning`.
`published` is the method as its paper has it. `sparse_factors` finds topics where cones fail.
"""
