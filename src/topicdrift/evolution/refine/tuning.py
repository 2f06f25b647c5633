"""The tuned numbers of refinement."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RefineTuning:
    """A round is some sweeps of every span, after which the spans exchange their counts."""

    # Sweeps
    n_rounds: int = 10  # rounds at most
    swept_tokens: int = 80_000_000  # tokens over all rounds, beyond which there are fewer rounds
    few_rounds: int = 3  # rounds for runs=1, which trades the last of the wording for speed
    sweeps_per_round: int = 3  # sweeps; more would leave the other spans' counts stale
    learning_rounds: tuple[int, ...] = (1, 3, 6)  # after these, the smoothing is learned
    alpha_share: float = 0.7  # of the mixtures' total alpha; with all of it, words predict worse
    most_alpha: float = 21  # total alpha; more would blur the topics of long passages
    even_alpha: float = 0.98  # share of alpha spread evenly, so that rare topics keep their words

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

    # Counting all words
    counting_passes: int = 3  # of CVB0, whose counts are free of sampling noise
    counted_tokens: int = 60_000_000  # over all passes, beyond which there are fewer passes
    counting_alpha: float = 0.5  # of the sweeps' alpha, as expected counts are more even than draws


REFINE = RefineTuning()
