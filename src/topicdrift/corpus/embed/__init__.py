"""Texts to vectors, for a model that has embeddings.

In: an encoder, or the user's own vectors. Out: a unit vector for each text. Start with
`encoder.py`. `distilled.py` stands in for it in a large corpus, and `build/vectors.py` calls both.
"""
