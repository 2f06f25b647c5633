"""Plain statements of what a graph leaves without an estimate."""

import numpy as np

from topicdrift.graph.p1.classes import Classes
from topicdrift.graph.p1.estimates import Estimates
from topicdrift.runtime.phrases import counted

# With a bias of half an error, a 95% interval covers 92%.
_NOTABLE_BIAS = 0.5
_SIDES = [("out", "sender effect"), ("in", "receiver effect")]


def remarks(classes: Classes, found: Estimates, directed: bool) -> list[str]:
    return [*_on_effects(classes, found), *_on_reciprocity(classes, found, directed)]


def _on_effects(classes: Classes, found: Estimates) -> list[str]:
    said = []
    for side, effects in enumerate(found.effects.T):
        way, name = _SIDES[side] if classes.n_sides == 2 else ("", "effect")
        links = f"links {way}".strip()
        for chosen, cause, outcome in (
            (np.isneginf(effects), f"no {links}", "is minus infinity"),
            (np.isposinf(effects), f"all possible {links}", "is infinity"),
            (np.isnan(effects), f"{links} that the degrees dictate in part", "has no estimate"),
        ):
            if n_nodes := int(classes.sizes @ chosen):
                said.append(f"For {counted(n_nodes, 'node')} with {cause}, the {name} {outcome}.")
    if np.isnan(found.intercept.value):
        said.append("The degrees dictate so many links that the intercept has no estimate.")
    return said


def _on_reciprocity(classes: Classes, found: Estimates, directed: bool) -> list[str]:
    (value, error), bias = found.reciprocity, found.reciprocity_bias
    if not directed:
        return ["The graph is undirected, so this is the beta model, which has no reciprocity."]
    if classes.n_sides == 1:
        return [
            "Every link is returned, so reciprocity is infinity. "
            "The effects are those of the undirected graph (the beta model)."
        ]
    if value == -np.inf:
        return ["No link is returned, so reciprocity is minus infinity."]
    if value == np.inf:
        return ["As many links are returned as the degrees allow, so reciprocity is infinity."]
    if np.isnan(value):
        return ["The degrees leave too little choice in returning links to estimate reciprocity."]
    if abs(bias) > _NOTABLE_BIAS * error:
        return [
            f"With two effects fitted to each node, reciprocity ({value:.2f}) is likely too "
            f"{'high' if bias > 0 else 'low'} by about {abs(bias):.2g}, which is "
            f"{abs(bias) / error:.1f} times its error. Corrected, it is {value - bias:.2f}."
        ]
    return []
