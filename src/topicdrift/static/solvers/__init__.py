"""Fit LDA over shards, by collapsed Gibbs sampling or variational EM, and infer mixtures.

In: a checked matrix of counts, a `Plan` and workers. Out: a `Fit`, with expected word counts and
the priors. Start with `problem`, which defines both, and go on to `gibbs` or `variational`.
`inference` holds the topics fixed, to transform and score documents.
"""
