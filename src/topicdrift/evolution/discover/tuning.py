"""The tuned numbers of discovery and matching."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DiscoverTuning:
    """Cosines are between directions of `Embedding`."""

    local_lda_iterations: int = 50  # for local_model="lda" or "variational"; refinement follows
    embedded_words: int = 6_000  # words; bounds the cost of comparing topics

    # Lineages
    tau: float = 128.0  # von Mises-Fisher concentration; so large that popularity only breaks ties
    lineage_decay: float = 0.6  # share of a lineage's counts kept at each match; damps noisy fits
    tie_cosine_range: tuple[float, float] = (0.15, 0.5)  # bounds a noisy estimate of the tie
    usual_tie_cosine: float = 0.3  # where there are no two pools to estimate it from
    tie_pairs: int = 8  # pairs of pools compared for that estimate, about; bounds its cost

    # Candidates
    replicated_pools: int = 2  # pools that must find a topic for it to count as replicated
    replicated_share: float = 0.125  # of all pools, if that is more; chance repeats grow with them
    support_divisor: int = 3  # a candidate needs √stretches / this of support, for the same reason
    spare_factor: float = 1.1  # candidates per expected topic; refinement can drop but not add
    spare_topics: int = 2  # topics on top, for small models
    guess_decay: float = 0.6  # weight of each sighting relative to the next nearer in time
    guess_beta: float = 0.02  # tokens per word, so that no word is impossible at the start


DISCOVER = DiscoverTuning()
