"""The kernels' random numbers: SplitMix64, whose whole state is one counter.

References
----------
- Steele, Lea and Flood (2014). Fast splittable pseudorandom number generators. OOPSLA.
"""

import numpy as np

from topicdrift.runtime.compile import kernel, subroutine

STEP = np.uint64(0x9E3779B97F4A7C15)


def random_state(seed: int) -> np.ndarray:
    """Return the array that the kernels advance. Neighbouring seeds give unrelated streams."""
    return np.random.SeedSequence(seed).generate_state(1, np.uint64)


@subroutine
def scramble(counter: np.uint64) -> np.uint64:
    """Turn a counter that advances by `STEP` into 64 random bits."""
    bits = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def next_bits(state: np.ndarray) -> np.uint64:
    """Draw 64 random bits."""
    state[0] += STEP
    return scramble(state[0])


@kernel
def uniform(state: np.ndarray) -> float:
    """Draw a float64 from [0, 1)."""
    return float(np.int64(next_bits(state) >> np.uint64(11))) * 2.0**-53


@kernel
def below(state: np.ndarray, n: int) -> int:
    """Draw a whole number from 0 to n - 1."""
    return int(uniform(state) * n)
