"""The fault of one file or record, which stops nothing else."""

# The column that marks such rows on their way to the documents table.
UNREADABLE = "\0unreadable"


class Unreadable(Exception):
    """Its message completes "Files that are ...", as "locked with a password" does."""


LOCKED, DAMAGED = "locked with a password", "damaged, or not what their ending says"
