"""Find the topics on which several runs agree. This sets the number of topics.

In: shards, and the topics that the model already has. Out: `Profiles`, and each new topic's
stability. Start with `discovery.py`, then `runs.py` and `consensus.py`. `settling.py` fits topics
to passages, for the runs and the profiles alike. `keywords.py` adds the topics that are asked for
by keywords, and `neighbourhoods.py` starts a run from embeddings. `second_search.py` seeks the
topics that the runs have missed.
"""
