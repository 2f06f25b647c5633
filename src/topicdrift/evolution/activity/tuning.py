"""The tuned numbers of deciding where topics are present."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ActivityTuning:
    """Rates of hits are relative to the topic's usual one. Costs are in nats."""

    # The hidden chain
    floors: tuple[float, ...] = (0.005, 0.03, 0.09, 0.18)  # rates an absent topic may keep
    margin: float = 3.0  # times the floor, from which a rate counts as present
    top_level: float = 1.5  # doublings above the usual rate; hits rarely gather higher
    level_step: float = 0.5  # doublings between levels; finer than counts can tell apart
    move_cost: float = 2.5  # to change level, and as much again for each doubling
    wary_cost: float = 1.5  # the same for a second opinion, which only lowers confidence
    switch_cost: float = 5.0  # to appear or vanish, so that one odd period is no event
    entry_cost: float = 1.0  # per doubling from the usual rate, of the level entered or left
    shape: float = 40.0  # of the negative binomial: real rates wander by a sixth even in large data
    most_left: float = 0.5  # of the usual rate; a topic whose wording is commoner is not absent
    remembered: int = 60  # closed periods that an update weighs; earlier ones change nothing

    # Events
    sure: float = 0.85  # probability that a new state must reach, against flicker
    range_mass: float = 0.95  # of a date's probability, between earliest and latest
    gradual: int = 4  # periods compared on each side of a change; a wider range is gradual
    firm: float = 0.65  # confidence × stability, from which an event without a caveat is firm
    few_hits: int = 8  # documents; fewer cannot tell alone, so traces are weighed, or a caveat made
    source_share: float = 0.25  # of the rate left in groups on both sides; below it, sources differ


ACTIVITY = ActivityTuning()
