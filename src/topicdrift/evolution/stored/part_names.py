"""The names of a model's parts. docs/format.md says what each holds."""

TIMELINE = "topics/timeline.npz"
PAST_FADED = "topics/past-faded.npz"
PAST_TOTAL = "topics/past-total.npz"
PROFILES = "topics/profiles.npz"
CALIBRATION = "topics/calibration.npz"
REPLICATES = "topics/replicates.npz"
EVENTS = "topics/events.parquet"
ALL_GROUPS = -1  # the group, in that part, of an event of the whole corpus
MATCHER = "topics/matcher.npz"
STORY_TABLE = "stories/table.parquet"
STORY_MEMBERS = "stories/members.parquet"
STORY_QUOTATIONS = "stories/quotations.parquet"

# Families of parts, named by a period's key or by a shard.
COUNTS = "topics/counts/"
WORDING = "topics/wording/"
WORDS = "topics/words/"
DEFERRED_WORDS = "topics/deferred-words/"
CELLS = "topics/cells/"
MIXTURES = "topics/mixtures/"
COUNTED = "counted_"  # the prefix, in those parts, of the matrix that counts in prevalence
GROUP_COUNTS = "topics/groups/"
QUOTES = "quotes/"
UNSPLIT = "unsplit/"  # before the names of a split model's parts, as they were fitted


def key_of(name: str) -> int:
    """Return the key by which a part of a family is named."""
    return int(name.rpartition("/")[2].partition(".")[0])


def quotes_of(key: int) -> str:
    """Name the part with the quotations of the period `key`, and any stored with it."""
    return f"{QUOTES}{key}.parquet"


def split_profiles(first: int) -> str:
    """Name the part with the profiles of a split, by the `first` of its parts' ids."""
    return f"splits/{first}/profiles.npz"


def split_replicates(first: int) -> str:
    """Name the part with the runs' versions of its parts."""
    return f"splits/{first}/replicates.npz"
