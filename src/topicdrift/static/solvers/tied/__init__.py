"""LDA in which each shard has topics of its own, tied to shared ones: hierarchical, and DCM.

Shard p's topic k is drawn from Dirichlet(strength_k * shared_k), and shared_k from Dirichlet(beta).

In: counts, a `Plan`, and perhaps each document's shard. Out: a `Fit` of the shared topics, their
strengths and the shards' counts. Start with `fitting`. `members` has one shard's steps, `shared`
the two methods' rules for the shared topics, `strengths` their strengths, and `averages` the
result. `labels` reads the user's names for shards, and `wordings` uses a fitted shard's topics.
"""
