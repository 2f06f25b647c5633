"""The names of a model's parts. docs/format.md says what each holds."""

KIND = "TopicEvolution"
TIMELINE = "topics/timeline.npz"
PAST_FADED = "topics/past-faded.npz"
PAST_TOTAL = "topics/past-total.npz"
GROUP_ODDS = "topics/group-odds.npz"
MATCHER = "topics/matcher.npz"

# Families of parts, named by a period's key or by a shard.
COUNTS = "topics/counts/"
WORDING = "topics/wording/"
WORDS = "topics/words/"
CELLS = "topics/cells/"
MIXTURES = "topics/mixtures/"
GROUP_COUNTS = "topics/groups/"
