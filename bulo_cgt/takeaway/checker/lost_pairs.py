"""Checks a list of lost sums of two classes: every move from one of them has a reply to another.

The checkers of `split` and `classes` share this. A *class* is a game, given by its options, which are earlier classes.
A pair is one word, and the list is in ascending order:

    | the greater class (32 bits) | the lesser class (32 bits) |
"""

import numpy as np
from numpy.typing import NDArray

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.compiled.jit import kernel
from bulo_cgt.core.resources import in_order
from bulo_cgt.storage.certificate import Certificate, require

Longs = NDArray[np.int64]
Numbers = NDArray[np.uint32]

_LOW = (1 << 32) - 1
_OPTIONS_A_STEP = 1 << 13
_PAIRS_FOR_THREADS = 1 << 14  # a shorter list is checked before threads have started


@kernel
def _unanswered_pair(
    starts: Longs, options: Numbers, rows: Longs, partners: Numbers, misere: bool, first: int, last: int
) -> tuple[int, int]:
    """The first pair that is one move from a listed pair but has no move to one, or (-1, -1).

    Pairs are listed both ways round, so it is enough to look at the moves in the partners of each `kept` class.
    """
    listed, answered = np.zeros(len(starts), np.bool_), np.zeros(len(starts), np.bool_)
    waiting = np.empty(len(starts) + 1, np.int64)
    for kept in range(first, last):
        listed[:] = False
        answered[:] = False
        count = 0
        # 1. Mark each class c for which a move in `kept` takes (kept, c) to a listed pair.
        answered[0] = misere and kept == 0  # whoever has no move has won
        for reply in options[starts[kept] : starts[kept + 1]]:
            for partner in partners[rows[reply] : rows[reply + 1]]:
                answered[partner] = True
        # 2. Make each move in each partner, and collect the results that still lack an answer, once each.
        for partner in partners[rows[kept] : rows[kept + 1]]:
            listed[partner] = True
            for moved in options[starts[partner] : starts[partner + 1]]:
                waiting[count] = moved
                count += not answered[moved]
                answered[moved] = True
        # 3. Those need a move of their own, back to a partner.
        for moved in waiting[:count]:
            for reply in options[starts[moved] : starts[moved + 1]]:
                if listed[reply]:
                    break
            else:
                return kept, moved
    return -1, -1


def all_below(array: NDArray[np.integer], limit: int) -> bool:
    return not array.size or bool(array.min() >= 0 and array.max() < limit)


class LostPairs:
    """Class c has the options `options[starts[c] : starts[c + 1]]`. `alone` lists the classes paired with class 0."""

    def __init__(self, certificate: Certificate, misere: bool, budget: Budget) -> None:
        starts, options = certificate.array("starts", "int64", None), certificate.array("options", "int32", None)
        lost = self._lost = certificate.array("lost_pairs", "int64", None)
        held = sum(array.nbytes for array in certificate.arrays.values())
        budget.require(held + 4 * lost.nbytes + 3 * options.nbytes + 6 * starts.nbytes, "checking this split")
        count = self.count = len(starts) - 1
        whole = count > 0 and all_below(starts, len(options) + 1) and starts[1] == 0 and starts[-1] == len(options)
        require(whole and starts[0] == 0 and (np.diff(starts[1:]) > 0).all(), "only class 0 may be without options")
        owners = np.repeat(np.arange(count, dtype=np.int32), np.diff(starts))
        require(((options >= 0) & (options < owners)).all(), "the options of a class must be earlier classes")
        self.starts = starts
        self.options = options.view(np.uint32)
        self.listed = len(lost)

        require(all_below(lost, count << 32) and all_below(lost & _LOW, count), "a listed pair names no class")
        require(
            (np.diff(lost) >= 0).all() and ((lost >> 32) >= (lost & _LOW)).all(), "the listed pairs are out of order"
        )
        require(not (misere and (lost == 0).any()), "a position without moves is listed as lost, in misère play")
        both_ways = np.concatenate([lost, (lost << 32) | (lost >> 32)])
        both_ways.sort()
        # The partners of class c are partners[rows[c] : rows[c + 1]].
        rows = both_ways.searchsorted(np.arange(count + 1) << 32)
        partners = both_ways.astype(np.uint32)
        step = min(count, 1 + _OPTIONS_A_STEP // (1 + int(np.diff(starts).max())))

        def unanswered(first: int) -> tuple[int, int]:
            return _unanswered_pair(starts, self.options, rows, partners, misere, first, min(count, first + step))

        firsts = range(0, count, step)
        for pair in in_order(unanswered, firsts, budget.threads if len(lost) > _PAIRS_FOR_THREADS else 1):
            budget.tick(step / count / 2)
            require(pair[0] < 0, f"a move to the sum of classes {pair[0]} and {pair[1]} has no winning reply")
        self.alone = partners[: rows[1]].copy()

    def __contains__(self, pair: tuple[int, int]) -> bool:
        key = (max(pair) << 32) | min(pair)
        place = self._lost.searchsorted(key)
        return bool(place < len(self._lost) and self._lost[place] == key)
