"""The tuned numbers of giving documents their mixtures."""

from dataclasses import dataclass


@dataclass(frozen=True)
class InferTuning:
    """Pairs of sweeps are those dropped as burn-in, and those averaged."""

    # The prior on mixtures
    alpha_tokens: int = 40_000  # tokens sampled; enough to learn one number
    first_alpha: float = 3.0  # total alpha; only a start
    alpha_steps: int = 6  # alternations of the next two; a fixed number bounds the cost
    alpha_sweeps: int = 8  # sweeps per step, as each step starts afresh
    alpha_iterations: int = 10  # of Minka's fixed point per step
    alpha_range: tuple[float, float] = (0.2, 30.0)  # total alpha; bounds a degenerate sample's
    even_share: float = 0.04  # of a period's prior spread evenly, so that no active topic has none

    # Assignment
    task_tokens: int = 700_000  # tokens per task; repays the building of its word table
    start_sweeps: int = 2  # sweeps with fixed topics, to start the collapsed ones well
    even_alpha: float = 0.25  # share of alpha spread evenly while words are counted; as in refining
    averaged_sweeps: int = 6  # sweeps over which counts are averaged, against sampling noise
    few_averaged_sweeps: int = 2  # the same where counts are too many to need much, or are added
    mixture_sweeps: tuple[int, int] = (3, 4)  # few, as every document of the corpus is read
    fold_in_sweeps: tuple[int, int] = (10, 20)  # more for new and late documents, which are few
    negligible_share: float = 0.002  # of a document; smaller shares become 0 to keep files sparse


INFER = InferTuning()
