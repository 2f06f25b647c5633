"""The tuned numbers of choosing quotations."""

from dataclasses import dataclass


@dataclass(frozen=True)
class QuoteTuning:
    """Cues are weighed so that a topic's plainest word counts 1."""

    least_cues: float = 0.9  # in a passage; with less, a reader cannot tell its subject
    least_share: float = 0.25  # of a passage; with less, it names the subject in passing
    context: float = 1.0  # cues added as the document's mixture has them, to tell senses apart
    doubt: float = 2.0  # cues added for no topic, so that a passage of a word or two does not lead


QUOTE = QuoteTuning()
