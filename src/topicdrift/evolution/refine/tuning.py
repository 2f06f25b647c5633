"""The tuned numbers of refinement."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RefineTuning:
    """A round is some sweeps of every span, after which the spans exchange their counts."""

    # Sweeps
    n_rounds: int = 11  # rounds; a fixed number bounds the cost
    sweeps_per_round: int = 3  # sweeps; more would leave the other spans' counts stale
    review_rounds: tuple[int, ...] = (2, 4, 8)  # after these, learn smoothing and select topics
    alpha_per_token: float = 0.25  # total alpha per token of a passage; generous for clear topics
    alpha_range: tuple[float, float] = (0.5, 21)  # total alpha; bounds it for extreme lengths
    even_alpha: float = 0.15  # share of alpha spread evenly, so that an emptied topic can return
    orphan_draws: int = 3  # tries for a dropped topic's token to copy another of its passage

    # Learning the smoothing
    n_probes: int = 20_000  # tokens predicted; enough for three parameters
    probes_per_document: int = 50  # tokens, expected; each probe reads its whole document
    # The sampler's own assignments make words look more local than they are. The lower bounds allow
    # for that, and keep a topic from turning into another over the years.
    stiffness_range: tuple[float, float] = (1_000, 1e9)  # tokens
    lasting_range: tuple[float, float] = (0.03, 0.9)  # share of a count
    beta_range: tuple[float, float] = (1e-3, 0.5)  # tokens per word
    least_update_beta: float = 0.03  # tokens per word; that bias compounds over updates
    inertia: float = 1.0  # nats per squared log change; decides where the data cannot

    # Selecting topics
    twin_cosine: float = 0.55  # above this, two topics are one
    lone_twin_cosine: float = 0.4  # the same for a topic that few pools found, which is doubtful
    diffuse: float = 0.33  # of the way from the prior's focus to the typical; below it is noise
    most_prior_focus: float = 0.8  # of the typical focus, so that the two stay apart
    least_tokens: int = 5  # tokens; a smaller topic is empty


REFINE = RefineTuning()
