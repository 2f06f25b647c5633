"""The tuned numbers of whitened CoSAC, in the order in which it uses them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """Each comment gives the unit, then the reason."""

    # Documents. More are sampled down to this, which bounds the time of one search.
    most_documents: int = 14_000
    # Singular directions computed at most, which bounds the cost.
    most_directions: int = 320
    # Directions computed beyond the topics sought. A randomised SVD is inexact in its last ones.
    extra_directions: int = 8

    # Documents that must hold a word. A word of one document shows no co-occurrence.
    least_word_documents: int = 2
    # Damped counts added to a word's frequency before scaling by it. Without them, two rare words
    # that co-occur once would outweigh a topic.
    frequency_floor: int = 10
    # Share of the mean length, to which a shorter document's is raised for the same reason: a rare
    # word alone in its document would set the noise edge.
    length_floor: float = 0.25
    # Steps of subspace iteration. Each sharpens the directions, for two sparse products.
    power_steps: int = 3
    # Where the median of the first singular values above the noise is under this multiple of the
    # last, those steps leave much noise in the directions, and small topics are lost. More follow.
    first_values: int = 15
    flat: float = 1.45
    flat_steps: int = 7
    # In documents of fewer different words they would bring out phrases, which break up topics.
    flat_words: int = 15
    # Directions computed of the permuted matrix. Only its largest singular value is used.
    noise_directions: int = 32
    # The part of all words that a usual document has, from which its zeros are permuted too.
    dense: float = 0.2
    # Multiples of that value, the noise edge. A direction counts above the first, which allows
    # for the edge's own error, and is faint below the second.
    signal_margin: float = 1.02
    faint_margin: float = 1.2
    # Multiple of the shuffled matrix's singular value of the same rank, above which a direction
    # that is under the edge still holds more than noise.
    rank_margin: float = 1.01

    # Pairs of documents with a word in common, up to which they are tested for any topics at all.
    tested_pairs: int = 400_000
    # Shuffled copies in that test, and their standard deviations by which the corpus must differ.
    n_shuffles: int = 12
    deviations: float = 4.0
    # Share of their mean by which it must too, as the parts of links and compounds keep company.
    # It is divided by the root of the documents' length: long ones share many words by chance.
    least_excess: float = 0.33

    # Words in which sparse factors are sought, and their uses. A rare one's noise is not normal.
    most_factor_words: int = 6_000
    least_factor_uses: int = 20
    # Shape of the gamma prior on a topic's use of a word, over the corpus's.
    ratio_shape: float = 0.05
    # A factor's prior deviation, over that from which a normal one is seen. With less, none grows.
    factor_scale: float = 1.25
    # The same for its length, below which it has died away. A topic's is over 0.7.
    dead_factor: float = 0.4
    # Factors added in a round, and its passes. Most that can be found show within these.
    new_factors: int = 48
    message_passes: int = 20
    # Documents on which factors are tested, within these shares; fewer would lack a small topic.
    held_out: int = 300
    held_out_shares: tuple[float, float] = (0.1, 0.2)
    # The chance that a factor of noise passes that test.
    factor_level: float = 1e-4
    # Share added to the factors' squared lengths there, since all topics together cancel.
    factor_ridge: float = 0.2
    # Correlation, without the noise, from which two factors are parts of one topic.
    same_factor: float = 0.7
    # Share of the text, and its standard errors, from which the topics not found get one between
    # them. At its cap, the factors say too little of the text to be its topics.
    least_rest: float = 0.2
    rest_errors: float = 2.5
    most_rest: float = 0.7
    # Share of a factor's topic that is the corpus's words, so that the sampler can give it any.
    factor_background: float = 0.2

    # Cosine to its axis at which a cone ends: 1 − ω, at the paper's ω of 0.6.
    cone_cosine: float = 0.4
    # Cones tried. Where no direction stands out, each document would get one, in quadratic time.
    most_cones: int = 2_000
    # Documents. A smaller cone is taken for outliers.
    smallest_cone: int = 3
    # Steps that move an axis from the outlying document it starts at to its cone's mean.
    mean_shift_steps: int = 3
    # Passes of spherical k-means. A few suffice, as sampling follows.
    k_means_passes: int = 4
    # Cosine. The floor gives a document that is far from every axis some weight in the nearest.
    least_member_cosine: float = 0.05

    # Share of the corpus's word counts, and counts for each word, that are added to a starting
    # topic, so that the sampler can give it any word.
    start_background: float = 0.05
    smoothing: float = 0.005
    # Tokens of the mean document for each unit of total alpha, and that total's range. With a
    # small alpha the sampler mixes slowly, and rough topics stay as they are.
    tokens_per_alpha: int = 10
    least_alpha: float = 0.5
    most_alpha: float = 15
    # Counts for each word: the topics' Dirichlet prior, large for the same reason.
    beta: float = 0.05
    # Gibbs sweeps before averaging, and averaged. Few, since the chain starts near a mode.
    burn_in_sweeps: int = 5
    averaged_sweeps: int = 2
    # Expected tokens of a word in a topic. Fewer are dropped, which keeps the result sparse.
    least_count: float = 0.1


TUNING = Tuning()
