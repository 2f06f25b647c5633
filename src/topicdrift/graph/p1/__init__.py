"""The p1 model of Holland and Leinhardt (1981), by maximum likelihood.

In: a network. Out: each node's sender and receiver effects, reciprocity, and standard errors.

Start with `estimator`. `classes` pools the nodes of equal degrees, `dyads` sums over their pairs,
`information` inverts the curvature, and `newton` climbs. `estimates` centres the effects and finds
those that do not exist, of which `remarks` tells the user.
"""
