"""How many independent draws some chains are worth."""

import numpy as np
from scipy import fft


def effective_sizes(series: np.ndarray) -> np.ndarray:
    """For chains x draws x series, the effective size of each series, which must vary.

    The chains are cut in half, so that drift within one counts as disagreement between two does.
    Autocorrelations are summed in pairs for as long as those are positive, and made to fall.
    """
    n_chains, n_draws, n_series = series.shape
    length = n_draws // 2
    halves = series[:, n_draws - 2 * length :].reshape(2 * n_chains, length, n_series)
    means = halves.mean(axis=1, keepdims=True)
    padded = fft.next_fast_len(2 * length, real=True)
    power = (abs(fft.rfft(halves - means, padded, axis=1)) ** 2).mean(axis=0)
    within = fft.irfft(power, padded, axis=0)[: length // 2 * 2] / length
    between = means.var(axis=0, ddof=1)
    correlations = (within + between - within[0] / length) / (within[0] + between)
    correlations[0] = 1
    pairs = np.minimum.accumulate(correlations[0::2] + correlations[1::2], axis=0).clip(0)
    return 2 * n_chains * length / np.maximum(2 * pairs.sum(axis=0) - 1, 1)
