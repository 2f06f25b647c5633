"""Settings for the whole suite."""

import logging
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The same examples on every run, and no verdict that depends on how busy the machine is.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Files whose tests are all marked slow, as they fit many models, sample at length or start
# processes. Elsewhere, mark a slow test with @pytest.mark.slow.
SLOW_FILES = [
    "test_docs.py",
    "test_docstrings.py",
    "test_durability.py",
    "test_on_cluster.py",
    "cli/**/test_blocks.py",
    "cli/test_failures.py",
    "corpus/**/test_ingest.py",
    "evolution/**/test_extension.py",
    "evolution/**/test_sequences.py",
    "evolution/**/test_tracking.py",
    "graph/**/test_models.py",
    "graph/**/test_samplers.py",
    "report/assets/test_*.py",
    "report/**/test_charts.py",
    "runtime/test_cluster.py",
    "runtime/test_compile.py",
    "static/test_estimators.py",
    "static/test_lda.py",
    "static/**/test_dense.py",
    "static/**/test_samplers.py",
    "store/test_failures.py",
]
_SLOW_PATHS = {path for pattern in SLOW_FILES for path in Path(__file__).parent.glob(pattern)}


def pytest_itemcollected(item):
    if item.path in _SLOW_PATHS:
        item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def _restore_the_log_level():
    """An example in the docs silences the notices, which later tests in the process read."""
    log = logging.getLogger("topicdrift")
    level = log.level
    yield
    log.setLevel(level)
