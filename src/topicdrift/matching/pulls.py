"""The global topics' pulls while groups are matched in turn, with their inner products cached.

A group's products with a pull are computed again only if that pull has changed since the group's
last turn. So the first two passes cost a matrix product each, and later ones next to nothing.
"""

from collections.abc import Sequence

import numpy as np

from topicdrift.matching.gains import NEW, Prior


class Pulls:
    """One slot per global topic, those with a history first. An emptied new slot is reused."""

    def __init__(self, locals: Sequence[np.ndarray], previous: np.ndarray, prior: Prior) -> None:
        dtype = np.result_type(*locals, np.float32)
        self.assignments: list[np.ndarray | None] = [None] * len(locals)
        self._locals = locals
        self._tau1 = float(prior.tau1)
        self._n_slots = len(previous)
        # Pulls are held divided by τ1, so that a local topic is added as it is.
        self._pulls = float(prior.tau0 / prior.tau1) * previous.astype(dtype, copy=False)
        self._squared = _squared_lengths(self._pulls)
        self._members = np.zeros(len(previous), np.int64)
        self._stale = np.ones((len(locals), len(previous)), bool)
        self._dots = [np.zeros((len(local), len(previous)), dtype) for local in locals]
        self._grams = [local @ local.T for local in locals]

    def without(self, group: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return ⟨v, A⟩ [k, slots], ‖A‖² and the member counts, with `group` taken out."""
        n = self._n_slots
        stale = np.flatnonzero(self._stale[group, :n])
        if 4 * len(stale) > 3 * n:  # Gathering nearly every row costs more than it saves.
            self._dots[group][:, :n] = self._locals[group] @ self._pulls[:n].T
        else:
            self._dots[group][:, stale] = self._locals[group] @ self._pulls[stale].T
        self._stale[group, :n] = False
        dots = self._dots[group][:, :n].astype(np.float64)
        squared, others = self._squared[:n].copy(), self._members[:n].copy()
        held = self.assignments[group]
        if held is not None:
            gram = self._grams[group]
            squared[held] += gram.diagonal() - 2 * dots[np.arange(len(held)), held]
            dots[:, held] -= gram
            others[held] -= 1
        return self._tau1 * dots, self._tau1**2 * squared, others

    def assign(self, group: int, choices: np.ndarray, exists: np.ndarray) -> None:
        """Move `group` to `choices`. `exists` marks the slots that stand without the group."""
        slots, held = choices.copy(), self.assignments[group]
        vacant = ~exists
        if held is not None:
            alone_again = (choices == NEW) & vacant[held]
            slots[alone_again] = held[alone_again]
            vacant[held[alone_again]] = False
        founded = np.flatnonzero(slots == NEW)
        free = np.concatenate([np.flatnonzero(vacant), self._n_slots + np.arange(len(founded))])
        slots[founded] = free[: len(founded)]
        self._grow(int(slots.max(initial=-1)) + 1)

        moved = np.arange(len(slots)) if held is None else np.flatnonzero(slots != held)
        if held is not None:
            self._add(group, moved, held[moved], -1)
        self._pulls[slots[founded]] = 0  # Rounding leaves a residue in an emptied slot.
        self._add(group, moved, slots[moved], +1)
        self.assignments[group] = slots

    def _add(self, group: int, rows: np.ndarray, slots: np.ndarray, sign: int) -> None:
        # Row by row and in place, each pull is read from memory once.
        operation = np.add if sign > 0 else np.subtract
        for row, slot in zip(rows, slots, strict=True):
            pull = self._pulls[slot]
            operation(pull, self._locals[group][row], out=pull)
            self._squared[slot] = pull @ pull
        self._members[slots] += sign
        self._stale[:, slots] = True

    def _grow(self, n_slots: int) -> None:
        self._n_slots = max(self._n_slots, n_slots)
        if n_slots <= len(self._pulls):
            return
        more = (0, n_slots + n_slots // 4 - len(self._pulls))
        self._pulls = np.pad(self._pulls, (more, (0, 0)))
        self._squared = np.pad(self._squared, more)
        self._members = np.pad(self._members, more)
        self._stale = np.pad(self._stale, ((0, 0), more), constant_values=True)
        self._dots = [np.pad(dots, ((0, 0), more)) for dots in self._dots]


def _squared_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("ld,ld->l", vectors, vectors).astype(np.float64)
