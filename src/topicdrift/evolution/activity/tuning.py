"""The tuned numbers of deciding where topics are present."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ActivityTuning:
    """The chain learns its other numbers from each corpus."""

    absent: float = 0.18  # of a topic's usual share; the levels below it are absence
    slope: float = 2.0  # nats for each doubling that a change spans
    caution: float = 2.3  # nats added to the learned cost of an event: a false one does more harm
    rivals: float = 1 / 3  # the weight of the runs' versions of a topic, beside its own
    charge: float = 0.25  # periods that an event must get right to be told, against flicker
    firm: float = 0.97  # the confidence from which an event without a caveat is firm


ACTIVITY = ActivityTuning()
