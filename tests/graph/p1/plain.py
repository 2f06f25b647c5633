"""The p1 model written out pair by pair, to draw graphs from and to check against."""

import numpy as np
from scipy.special import softmax

_NORMAL_95 = 1.959964


def log_weights(intercept, sender, receiver, reciprocity):
    """State x i x j, for the states none, i to j, j to i and both."""
    sent = intercept + sender[:, None] + receiver
    return np.stack([np.zeros_like(sent), sent, sent.T, sent + sent.T + reciprocity])


def drawn(parameters, rng):
    below = softmax(log_weights(*parameters), axis=0).cumsum(axis=0)
    states = np.triu((rng.random(below.shape[1:]) > below[:3]).sum(axis=0), 1)
    return ((states & 1) + (states >> 1).T).astype(float)


def coverage(make_model, n, intercept, reciprocity, n_graphs, seed=0):
    """How often 95% intervals hold the truth, and the graphs' mean out-degree."""
    rng = np.random.default_rng(seed)
    sender, receiver = rng.normal(0, 0.5, (2, n))
    rows = []
    for _ in range(n_graphs):
        graph = drawn((intercept, sender, receiver, reciprocity), rng)
        model, row, centre = make_model().fit(graph, directed=True), {}, intercept
        for name, truth in (("sender", sender), ("receiver", receiver)):
            effects, errors = getattr(model, f"{name}_"), getattr(model, f"{name}_error_")
            finite = np.isfinite(effects)
            centre += truth[finite].mean()
            misses = abs(effects - truth + truth[finite].mean())[finite] / errors[finite]
            row[name] = (misses < _NORMAL_95).mean()
        miss, margin = model.reciprocity_ - reciprocity, _NORMAL_95 * model.reciprocity_error_
        row["reciprocity"] = abs(miss) < margin
        row["corrected"] = abs(miss - model.reciprocity_bias_) < margin
        row["intercept"] = abs(model.intercept_ - centre) < _NORMAL_95 * model.intercept_error_
        rows.append(row | {"degree": graph.sum() / n})
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
