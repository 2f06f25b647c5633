"""The tuned numbers of deciding activity."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ActivityTuning:
    """A hit is a passage that is plainly about a topic; a rate is hits per unit of exposure."""

    # Evidence
    enough_passages: int = 4_000  # passages sampled per period; bounds the cost
    enough_tokens: int = 320_000  # tokens, if that is more, as short passages say less
    evidence_sweeps: tuple[int, int] = (3, 3)  # dropped and averaged; a hit needs only rough shares
    hit_factor: float = 1.2  # tokens per √length; chance counts spread as the root
    least_hit: float = 2.5  # tokens; one or two words may be chance
    most_hit_share: float = 0.7  # of a passage; in a word or two, a majority is all there can be
    signature_words: int = 15  # words per topic; further ones are shared with other topics

    # Rates
    shrinkage_hits: int = 2  # hits' worth of pull to the overall rate; steadies thin periods
    chance_of_usual: float = 0.06  # of its usual rate, which an absent topic may score
    chance_of_typical: float = 0.15  # of a typical topic's rate, if less; growth is not a birth
    ordinary_fidelity: float = 0.73  # share of its signature that a present topic shows
    most_doubt: float = 2.5  # cap on the factor by which a missing signature raises chance
    absent_rates: tuple[float, ...] = (0.1, 0.4, 1.0)  # times chance, which is only a ceiling
    least_present_rate: float = 2.0  # times chance; keeps the two states apart
    most_present_rate: float = 2.0  # times the usual rate; higher ones are decided anyway
    n_present_rates: int = 10  # points of the geometric grid between those two
    present_weights: tuple[float, float] = (0.3, 1.7)  # at its ends; usual rates are likelier

    # The two-state chain
    switch: float = 4.0  # nats per event, so that a thin period cannot make one alone
    closed_odds: float = 2.0  # least nats for a closed period's state, which is final

    # Topics that an update proposes
    hits_to_join: tuple[int, int] = (3, 8)  # hits, in a thin batch and a full one; fewer are noise
    documents_per_hit: int = 10  # documents per hit required, between those two
    newborn_presence: float = 0.3  # of its present size; a topic that had more before is no birth
    unlike_cosine: float = 0.15  # below this to every known topic, it is no part of one


ACTIVITY = ActivityTuning()
