"""The tuned numbers of planning."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PlanTuning:
    """Sizes in passages are for passages of ordinary length; shorter ones need more."""

    # Pools
    ordinary_length: int = 80  # tokens per passage at which the sizes below hold
    most_length_factor: int = 10  # cap on how many times more passages short texts need
    thin_pool: int = 900  # passages; fewer are too noisy to be fitted alone
    group_factor: float = 2.5  # thin pools; below this, parting groups loses more than it gains
    drawn_share: float = 0.25  # of a huge pool's passages; sampling bounds its cost
    drawn_passages: tuple[int, int] = (8_000, 12_000)  # the range of that sample's size
    most_pool_tokens: int = 1_500_000  # tokens; bounds the cost where passages are long
    most_pools: int = 48  # pools per step, about; bounds the cost of discovery
    few_pools: int = 6  # samples drawn if one pool is the whole step, so that rare topics are seen
    thin_published_pool: int = 50  # passages; the published CoSAC finds no cone in so few

    # Spans
    most_refined_tokens: int = 16_000_000  # tokens; bounds the cost of refinement
    n_spans: int = 24  # spans aimed at; each reads all the others' counts every round
    span_fill: float = 0.8  # of an equal share of tokens, at which a span closes; most overshoot
    least_span_tokens: int = 20_000  # tokens; a smaller span is not worth a task


PLAN = PlanTuning()
