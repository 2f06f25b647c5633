"""Settings for the whole suite."""

import logging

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


@pytest.fixture(autouse=True)
def _restore_the_log_level():
    """An example in the docs silences the notices, which later tests in the process read."""
    log = logging.getLogger("topicdrift")
    level = log.level
    yield
    log.setLevel(level)
