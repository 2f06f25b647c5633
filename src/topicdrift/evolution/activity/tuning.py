"""The tuned numbers of deciding where topics are present."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ActivityTuning:
    """The chain learns its other numbers from each corpus."""

    absent: float = 0.18  # of a topic's usual share; the levels below it are absence
    slope: float = 1.75  # nats for each doubling that a change spans
    caution: float = 2.3  # nats added to the learned cost of an event: a false one does more harm
    replicates: float = 1 / 7  # the weight of the runs' versions; a firm event survives one of five
    charge: float = 0.2  # periods that an event must get right; from 0.25, a lone one never would
    firm: float = 0.97  # the confidence from which an event without a caveat is firm


ACTIVITY = ActivityTuning()
