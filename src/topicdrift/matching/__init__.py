"""Match topics that were fitted apart, through time (SDM), across groups (DM) or both (SDDM).

The methods are those of Yurochkin, Fan, Guha, Koutris and Nguyen, NeurIPS 2019.

In: each period's or group's local topics. Out: each one's global topic id, and the global topics.

Start with `step`, which matches one period by the scores in `gains`. `matchers` wraps it in the
public classes, `sphere` maps topics to directions and back, `pulls` caches inner products, and
`generative` draws from the model.
"""

from topicdrift.matching.generative import simulate
from topicdrift.matching.matchers import DM, SDDM, SDM

__all__ = ["DM", "SDDM", "SDM", "simulate"]
