"""One test for all graph models: how well they predict links that they were not shown.

In: a graph and unfitted estimators. Out: a table of scores.

Start with `scoring`. `holdout` hides the links, `contestants` chooses and fits the models,
`adamic_adar` is the baseline, and `measures` has the scores and their errors.
"""
