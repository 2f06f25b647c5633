"""Seeds that follow the data, so that no result depends on the number of workers."""

from zlib import crc32

import numpy as np

from topicdrift.runtime.errors import check_whole


def root_seed(random_state: object) -> int:
    """Turn a scikit-learn style `random_state` into the integer that all seeds derive from."""
    if random_state is None:
        return int(np.random.default_rng().integers(2**32))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**32))
    return check_whole("random_state (--seed)", random_state, least=0)


def derive(seed: int, *path: int | str) -> int:
    """Return an independent 63-bit seed for the piece of work named by `path`."""
    key = [crc32(step.encode()) if isinstance(step, str) else int(step) % 2**64 for step in path]
    return int(np.random.SeedSequence(seed, spawn_key=key).generate_state(1, np.uint64)[0]) >> 1


def generator(seed: int, *path: int | str) -> np.random.Generator:
    """Return the random generator of the piece of work named by `path`."""
    return np.random.default_rng(derive(seed, *path))
