"""Match topics that were fitted apart, through time (SDM), across groups (DM) or both (SDDM).

The methods are those of Yurochkin, Fan, Guha, Koutris and Nguyen, NeurIPS 2019.
"""

from topicdrift.matching.generative import simulate
from topicdrift.matching.matchers import DM, SDDM, SDM

__all__ = ["DM", "SDDM", "SDM", "simulate"]
