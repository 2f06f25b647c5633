from itertools import count

import pytest

from tests.corpus.helpers import ingested


@pytest.fixture
def read(tmp_path):
    """Ingest data into a fresh directory; keywords go to Source, Reading or ingest by name."""
    numbers = count()
    return lambda data, **options: ingested(data, tmp_path / f"work{next(numbers)}", **options)
