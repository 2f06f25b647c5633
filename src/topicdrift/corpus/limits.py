"""The sizes beyond which input is refused. All are well above real use."""

FIELD_BYTES = 100_000_000  # in one text, or one field of a table
PERIODS = 10_000  # with documents
PERIOD_SPAN = 100_000  # from the first to the last, gaps included
GROUPS = 100_000
WORDS = 1_000_000
ROW_TOKENS = 20_000_000  # in one row of a count matrix
BAG_ROWS = 200_000_000  # as announced by the header of a bag-of-words file
DIMENSIONS = 8_192  # of a vector
ARCHIVE_BYTES = 10_000_000_000  # of a zip archive, unpacked
ARCHIVE_RATIO = 200  # of that to its own size, which counts as at least 1 MB
ARCHIVE_FILES = 500_000
WORD_BYTES = 1_000_000_000  # of a Word document, unpacked
