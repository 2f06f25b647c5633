"""The state of the model, and the graph as it sees it.

Each bit that two nodes share makes a Poisson number of contacts between them, and so does the
background, which all share. They are linked if there is any. The background is the last *cause*.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from topicdrift.graph.network import Network

MOST_BITS = 64  # A string is one machine word.
MOST_RATE = 10.0  # The odds of a link must stay finite, even with every bit shared.


@dataclass(frozen=True)
class Links:
    sources: np.ndarray  # An undirected link is listed once.
    targets: np.ndarray
    contacts: sparse.csr_array  # symmetric; the number of links of each pair
    ways: int  # the links that a pair can have

    @classmethod
    def of(cls, network: Network) -> "Links":
        once = network.adjacency if network.directed else sparse.triu(network.adjacency, 1, "csr")
        once = once.sorted_indices()
        sources, targets = once.nonzero()
        return cls(sources, targets, once + once.T, 1 + network.directed)

    @property
    def n_nodes(self) -> int:
        return int(self.contacts.shape[0])


@dataclass(frozen=True)
class Strings:
    bits: np.ndarray  # node x bit
    rates: np.ndarray  # cause -> mean contacts of a pair that shares it

    @property
    def n_bits(self) -> int:
        return int(self.bits.shape[1])

    @cached_property
    def words(self) -> np.ndarray:
        """Each node's string as one number, with bit 0 the lowest."""
        octets = np.zeros((len(self.bits), 8), np.uint8)
        octets[:, : (self.n_bits + 7) // 8] = np.packbits(self.bits, axis=1, bitorder="little")
        return octets.view("<u8")[:, 0]

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of nodes that hold each cause."""
        return np.append(self.bits.sum(axis=0), len(self.bits))

    def n_pairs(self, ways: int) -> np.ndarray:
        """The number of links that each cause could make."""
        return np.asarray(ways * self.sizes * (self.sizes - 1.0) / 2)

    def shared(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return np.asarray(self.words[sources] & self.words[targets])

    def total_rates(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        kinds, kind = np.unique(self.shared(sources, targets), return_inverse=True)
        return np.asarray(self.causes(kinds) @ self.rates)[kind]

    def causes(self, words: np.ndarray) -> sparse.csr_array:
        """Word x cause: 1 for each of its bits, and for the background."""
        background = np.ones((len(words), 1), bool)
        return sparse.csr_array(np.hstack([unpacked(words, self.n_bits), background]), dtype=float)

    def keeping(self, kept: np.ndarray) -> "Strings":
        return Strings(self.bits[:, kept], np.append(self.rates[:-1][kept], self.rates[-1]))


def unpacked(words: np.ndarray, n_bits: int) -> np.ndarray:
    octets = words.astype("<u8")[:, None].view(np.uint8)
    return np.unpackbits(octets, axis=1, count=n_bits, bitorder="little").view(bool)
