"""The tuned numbers of each stage. A model records them in its manifest."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PlanTuning:
    """Sizes in passages are for passages of ordinary length; shorter ones need more."""

    # The sample for discovery
    ordinary_length: int = 80  # tokens per passage at which sizes in passages hold
    most_shortness: int = 5  # cap on how many times more passages short texts get
    sample_passages: int = 36_000  # passages; bounds the cost of discovery
    large_corpus: int = 84_000  # passages, beyond which the sample and the runs grow in proportion
    most_growth: int = 6  # cap on that; runs then seek about as many topics as cones can tell apart
    least_pieces: int = 100  # pieces into which the sample is cut at least, for runs to draw from

    # Spans
    most_refined_tokens: int = 12_000_000  # tokens; bounds the cost of refinement
    n_spans: int = 24  # spans aimed at; each reads all the others' counts every round
    span_fill: float = 0.8  # of an equal share of tokens, at which a span closes; most overshoot
    least_span_tokens: int = 20_000  # tokens; a smaller span is not worth a task


PLAN = PlanTuning()


@dataclass(frozen=True)
class DiscoverTuning:
    """Sizes in passages are for passages of ordinary length; shorter ones need more."""

    # One run
    n_runs: int = 5  # runs by default; more add little to the consensus
    run_share: float = 0.7  # of the sample at most, so that runs differ in their documents
    most_repeats: int = 3  # damped count at which a word is capped when cones are sought
    resolution: float = 0.7  # a sample of n passages gets at most √(this × n) faint topics
    run_tokens: int = 4_000_000  # tokens sampled per run; a small sample needs more sweeps
    run_sweeps: tuple[int, int] = (5, 25)  # their range; few, since the chain starts near a mode
    local_lda_iterations: int = 50  # for local_model="lda" or "variational"

    # The consensus
    same: float = 0.7  # correlation or cosine at which two topics share half their variance
    # `tie` is also the bar for eras without a handover.
    tie: float = 0.6  # correlation at which the matcher pools two runs' topics; a little below
    tau: float = 128.0  # von Mises-Fisher concentration; so large that popularity only breaks ties
    era: float = 0.4  # word similarity × succession, from which two topics are eras of one
    handover: float = 0.35  # correlation of two eras, from the passages between them that use both
    compared_passages: int = 6_000  # passages on which topics are compared; gives about ±0.02
    least_agreed: float = 0.6  # of the text in agreed topics; below it, the others are kept too

    # The second search. Repeats are multiples of those that the topics explain.
    repeat_passages: int = 3_000  # passages in which they are counted
    # A word's expected counts in a passage, if it is among the rarest, is rare, and is common.
    repeat_bands: tuple[tuple[float, float], ...] = ((0, 0.02), (0.02, 0.1), (0.3, 1))
    unexplained: float = 1.8  # of rare words, from which topics may be missing; drift gives less
    explained: float = 1.35  # the same, up to which the factors are kept; prose stays above
    bursty: float = 1.5  # those of the rarest over theirs, from which bursts are the cause
    avoided: float = 0.75  # those of common words, below which writers avoid them, as in titles

    # The profiles
    profile_sweeps: int = 4  # Gibbs sweeps, in which the topics take over the dropped ones' words
    part_tokens: int = 1_250_000  # least in a part of the sample; about what a run has
    k_means_passes: int = 6  # of spherical k-means on TF-IDF, at most
    whole_tokens: float = 15.0  # passage length at which whole passages weigh as much as tokens
    whole_uses: float = 14.0  # uses of the average word, at which the same holds
    least_whole: float = 0.02  # of that weight; less is not worth the clustering
    n_top_words: int = 10  # a topic's most particular words, by which documents match it

    # Keywords
    keyword_prominence: float = 0.5  # of a found topic's first word, for keywords to name the topic
    keyword_cohesion: float = 0.2  # of the median topic's; weekdays and such have less
    keyword_tokens: float = 1.0  # added to the prior of a topic in a passage that has its keywords
    keyword_passages: int = 200  # matches in the sample, below which the whole corpus is searched

    # Updates
    surprise: float = 3.0  # a new topic's words over those predicted, or its share over the past's


DISCOVER = DiscoverTuning()


@dataclass(frozen=True)
class VectorTuning:
    """For a model with embeddings."""

    # A run's graph
    most_passages: int = 8_000  # its time is quadratic in them
    neighbours: float = 0.02  # of the passages, in a small corpus
    least_neighbours: int = 7
    wording: float = 0.5  # the weight of the words' cosine, beside that of the vectors
    resolution: float = 1.9  # of modularity, in a small corpus
    length_power: float = 0.75  # a corpus's size is its passages times this power of their length
    small: float = 40_000  # the size up to which a corpus is small
    fineness: float = 0.95  # the power of its size beyond that, by which topics get finer
    most_fineness: float = 6.0  # the graph has too few passages for finer topics
    same: float = 0.85  # the cosine of two communities' centroids, from which they are one
    k_means_passes: int = 10  # where the number of topics is given

    # Reading a passage; `stored/centroids.py` has the formulas.
    read_wording: float = 0.7  # in place of `wording`; a topic's words are less noisy
    dimensions: float = 18.0
    most_cosine: float = 0.99  # bounds κ, where each topic's vectors are all the same
    gain: float = 4.0  # on the total alpha, which is then about a passage's length
    own: float = 4.0  # times that prior, which is added to the words' counts in a mixture


VECTORS = VectorTuning()


@dataclass(frozen=True)
class SmoothTuning:
    """Where learning starts, and how its result carries over to expected counts."""

    stiffness: float = 30_000.0  # tokens; only a start, as are the next two
    lasting: float = 0.05  # share of a count
    beta: float = 0.02  # tokens per word; the profiles, which do not drift, keep it
    averaging_gain: float = 4.0  # on stiffness, 1 / beta and 1 / lasting²: those are less noisy


SMOOTH = SmoothTuning()


@dataclass(frozen=True)
class RefineTuning:
    """A round is some sweeps of every span, after which the spans exchange their counts."""

    # Sweeps
    n_rounds: int = 10  # rounds at most
    swept_tokens: int = 40_000_000  # tokens over all rounds, beyond which there are fewer rounds
    least_rounds: int = 5  # with fewer, long texts are predicted no better than by plain LDA
    few_rounds: int = 3  # rounds for runs=1, which trades the last of the fit for speed
    sweeps_per_round: int = 3  # sweeps; more would leave the other spans' counts stale
    learning_rounds: tuple[int, ...] = (1, 3, 6)  # after these, the smoothing is learned
    alpha_share: float = 0.7  # of the mixtures' total alpha; with all of it, words predict worse
    most_alpha: float = 21  # total alpha; more would blur the topics of long passages
    even_alpha: float = 0.98  # share of alpha spread evenly, so that rare topics keep their words

    # Learning the smoothing
    n_held_out: int = 20_000  # tokens predicted; enough for three parameters
    held_out_per_document: int = 50  # tokens, expected; each reads its whole document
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


@dataclass(frozen=True)
class PresetTuning:
    """The paper's own τ and γ₀ are not tuned here, and are stored under `learned`."""

    # Updates under the default
    context_passages: int = 3_000  # closed passages searched again; they also show what is newborn
    growth_to_reprofile: float = 0.05  # of the corpus; fewer new documents cannot show a bias
    refit_tokens: int = 10_000_000  # sampled when the profiles are fitted to all periods
    refit_sweeps: tuple[int, int] = (4, 20)  # their range; more would let topics leave their labels
    least_refitted: int = 50  # passages of a topic in the sample of all periods, to be fitted to it
    large_period_tokens: int = 2_000_000  # tokens; a larger latest period is costly to fit again
    growth_to_refit: float = 0.25  # share by which it must grow first; all refits cost five fits

    # Mixtures under the published method
    fixed_mass: float = 1e7  # tokens that a topic weighs, so that documents cannot move it
    floor: float = 1e-3  # of a topic's mass spread over all words, as matched topics have zeros
    even_alpha: float = 0.25  # share of alpha spread evenly when words are counted, for rare topics


PRESETS = PresetTuning()


@dataclass(frozen=True)
class InferTuning:
    """Tokens are counted after damping."""

    alpha_per_token: float = 0.25  # total alpha per token of a passage; less gives noisier shares
    background_alpha: float = 2.0  # times that total, so that general words have somewhere to go
    even_share: float = 0.04  # of the prior spread evenly, so that no topic is barred
    passes: int = 5  # of CVB0; shares hardly move after these
    period_passages: int = 2_000  # passages from which a period's prior is estimated
    period_steps: int = 2  # of EM on that prior; each lessens the pull to the overall shares
    task_tokens: int = 700_000  # tokens per task; repays the building of its word table
    entries_per_token: int = 4  # of that table; a larger one makes the tasks larger
    least_power: float = 2.0  # up to which shares are sharpened as evidence of presence
    least_wording: float = (
        0.3  # of its usual rate, for the median word of a topic; drift keeps more
    )
    negligible_share: float = 0.002  # of a document; smaller shares become 0 to keep files sparse


INFER = InferTuning()


@dataclass(frozen=True)
class ShareTuning:
    """`infer/shares.py` has the formulas."""

    sample_passages: int = 8_000  # of ordinary length, from which the calibration is learned
    # With these three, mean shares are about unbiased where text follows LDA.
    alpha: float = 0.35  # the topics' total, times the root of a passage's mean length
    background_alpha: float = 0.4  # times the mixtures' total alpha
    noise_tokens: float = 1.2  # the count that is halved
    yield_passages: float = 5.0  # the weight of the prior that a topic's yield is 1
    strictness: float = 0.7  # of the way from chance to the usual typicality, in bursty text
    half_kept: int = 100  # passages; a topic that leads n may lose n / (n + this) of them
    most_unassigned: float = 0.75  # of a topic's passages, however many they are
    least_bar: float = 0.1  # of a topic's threshold, below which those two spare no passage
    most_power: float = 8.0  # beyond it, a passage counts for its leading topic alone anyway
    rare_count: float = 0.1  # expected in a passage, up to which a word's repeats show bursts
    prior_repeats: float = 10.0  # seen and expected, before any text

    # `infer/mixing.py`
    held_out: float = 0.15  # of the tokens; with more, the rest would be read unlike whole passages
    n_folds: int = 4
    prior_uses: float = 30.0  # added to a word's, so that a rare one says little
    few_topics: int = 3  # up to which s is from the kurtosis too; with more, that is too noisy
    most_scale: float = 1.6  # s exceeds 1 only as far as profiles hold other topics' words
    slope: float = 1.07  # sought among passages; among periods, whose changes are small, it is less
    mixed_alpha: float = 0.35  # a usual topic's Dirichlet weight, below which less is returned
    # Multiples that are tried of what the background has of a topic, as weak ones get less.
    return_gains: tuple[float, ...] = (8, 4, 2, 1, 0.5, 0)
    withheld: tuple[float, ...] = (0, 0.2, 0.5)  # the same, of its mean count, to take from it

    # `infer/signatures.py`
    dated_passages: int = 24_000  # in which words are tested; a brief topic needs some hundreds
    tested_words: int = 30  # of each topic, its weightiest; the rest cannot move it
    stratum_passages: int = 100  # at least; in fewer, a passage would be compared with itself
    most_strata: int = 100  # bounds the memory
    least_within: float = 0.05  # added to f; a topic that fills its periods has none for any word


SHARES = ShareTuning()


@dataclass(frozen=True)
class QuoteTuning:
    """Cues are weighed so that a topic's plainest word counts 1."""

    least_cues: float = 0.9  # in a passage; with less, a reader cannot tell its subject
    least_share: float = 0.25  # of a passage; with less, it names the subject in passing
    context: float = 1.0  # cues added as the document's mixture has them, to tell senses apart
    doubt: float = 2.0  # cues added for no topic, so that a passage of a word or two does not lead


QUOTE = QuoteTuning()


@dataclass(frozen=True)
class StoryTuning:
    """Gaps in time are counted in passages, so nothing here depends on the unit of time."""

    least_documents: int = 5
    level: float = 0.05  # the false discovery rate of bursts
    fold: float = 2.0  # times its rate outside, for a term to burst; in large data all rates move

    # A passage's vector
    n_terms: int = 30  # its weightiest; the rest hardly move a cosine
    rarity: float = 1.3  # the power of a term's IDF
    names: float = 0.3  # added to the weight of a name, as like accidents differ only in those

    # Pieces
    block: int = 32_768  # passages in a task, roughly at most; bounds its memory
    neighbours: int = 16
    reach: int = 12  # holders of a term on either side in time, among which they are sought
    decay: float = 0.38  # the power of the gap by which, in news, like texts cease to be one story
    meaning: float = 0.5  # the power of the embeddings' cosine, by which a tie is weighed
    least_blur: int = 3  # passages added to a gap by either end
    resolution: float = 0.2  # of the usual tie to the fifth neighbour
    least_fit: float = 0.1  # a passage's cosine with the rest of its piece
    most_misfit: float = 0.55  # below the median such cosine, which is near 1 among near copies
    least_ties: float = 0.35  # summed cosines beyond the main term; shuffled words seldom reach it
    least_evidence: float = 12.0  # nats for the main term's dates; the same

    # Joining
    join: float = 0.55  # the mean cosine of the pieces that are joined at once
    join_rarity: float = 0.3  # in place of `rarity`
    join_names: float = 1.0  # in place of `names`; also for a story's key terms
    spread: float = 1.5  # standard deviations of its dates, over which a piece extends
    same_words: float = 0.9  # a cosine, above which the lull between two pieces may be longer
    doubt: float = 3.0  # passages; a piece of this size counts half
    stretches: int = 64  # of time, in which terms' rates are taken
    episode: float = 4.0  # times its median rate, from which a term is in an episode
    main_term: float = 0.4  # a term's weight in a piece's unit vector, from which it is about that
    least_fragments: int = 6  # pieces about one term in an episode; fewer are stories of their own
    naming: float = 0.85  # of the cost of naming a cluster's passages, as only main terms count

    # Updates
    context: int = 16_384  # passages on either side of new ones, which are clustered with them
    overlap: float = 0.5  # of a cluster or of a story, whichever is smaller, to continue it


STORIES = StoryTuning()
