"""The tuned numbers of deciding where topics are present."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ActivityTuning:
    """The chain learns its other numbers from each corpus."""

    absent: float = 1 / 6  # of a topic's usual share; the levels below it are absence
    slope: float = 2.0  # nats for each doubling that a change spans
    caution: float = 2.0  # nats added to the learned cost of an event: a false one does more harm
    charge: float = 0.2  # periods that an event must get right to be told, against flicker
    range_mass: float = 0.8  # of an event's probability, between earliest and latest
    firm: float = 0.95  # the confidence from which an event without a caveat is firm


ACTIVITY = ActivityTuning()
