"""Lower bounds on the values of all positions of a small subgame, in multiples of up with or without a star.

Bounds add over the parts of a cut, so what the defender has to spare in one part makes up for a lack in another.

A position G is compared with 32 games H at once, one for each bit of a word:

    bit    31 ...  24  23  22 ...  16     15 ...  8   7   6 ...  0
    H      8^* ... ^*  *   v* ... 7v*     8^ ...  ^   0   v ... 7v

G has two words. `at_least` marks each H with G >= H, and `not_at_most` each H for which G <= H fails. In each half of
a word the games grow with the bit, so the marked bits are the lowest ones, and their number is a bound.
"""

import numpy as np
from numpy.typing import NDArray

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.compiled.jit import kernel
from bulo_cgt.takeaway.methods.cuts.parts import NONE, Bounds
from bulo_cgt.takeaway.shared.pairings import Subgame

_Words = NDArray[np.uint32]
_Masks = NDArray[np.int64]

_ZERO = 7  # the bit of the game 0
_STAR = 16 + _ZERO
_POSITIVE = 0xFF00_FF00  # the bits with one up or more
_NEGATIVE = 0x007F_007F
_MOST = (NONE, *range(-_ZERO, 16 - _ZERO))  # the most ups, by the bit length of half a word
_MOST_AGAINST = (*range(_ZERO, _ZERO - 16, -1), NONE)  # the negative of the least game that is not marked
_BLOCK = 256  # positions that share their high cells
_MOVES_A_CALL = 1 << 19  # each tried on a block


class UpTable:
    """The bounds of every subset of a subgame, with the defender as Left."""

    kind = "table"

    def __init__(self, subgame: Subgame, budget: Budget) -> None:
        size = max(_BLOCK, 1 << subgame.size)
        self._at_least = np.empty(size, np.uint32)
        self._not_at_most = np.empty(size, np.uint32)
        defences, attacks = (np.array(masks, np.int64) for masks in subgame.lists)
        step = _BLOCK * (1 + _MOVES_A_CALL // (_BLOCK + len(defences) + len(attacks)))
        for start in range(0, size, step):
            _fill(self._at_least, self._not_at_most, defences, attacks, start, min(size, start + step))
            budget.tick()

    def bounds(self, bits: int) -> Bounds:
        word = self._at_least.item(bits)
        return _MOST[(word & 0xFFFF).bit_length()], _MOST[(word >> 16).bit_length()]

    def bounds_for_both(self, bits: int) -> list[tuple[Bounds, Bounds]]:
        """For the defender and then the attacker, each in their own favour: for moving second, and for moving first.

        A player wins a game moving second just when the other loses it moving first, and the other way about.
        """
        words = self._at_least.item(bits), self._not_at_most.item(bits)
        second, first = (((word & 0xFFFF).bit_length(), (word >> 16).bit_length()) for word in words)
        ours = (_MOST[second[0]], _MOST[second[1]]), (_MOST[first[0]], _MOST[first[1]])
        theirs = (
            (_MOST_AGAINST[first[0]], _MOST_AGAINST[first[1]]),
            (_MOST_AGAINST[second[0]], _MOST_AGAINST[second[1]]),
        )
        return [ours, theirs]


@kernel
def _fill(at_least: _Words, not_at_most: _Words, defences: _Masks, attacks: _Masks, start: int, stop: int) -> None:
    """G >= H unless some G^R <= H or G <= some H^L; and G <= H fails if some G^L >= H or G >= some H^R.

    Fills the words from `start` to `stop`, a block at a time. Every option has a lower bitboard, so it is ready.
    """
    every, some = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint32)
    low_defences, low_attacks = defences[defences < _BLOCK], attacks[attacks < _BLOCK]
    for base in range(start, stop, _BLOCK):
        # Step 1. A move that takes a high cell leads to an earlier block, so it is tried on the whole block in a loop
        # that the compiler vectorises. `some` marks where some G^L >= H, and `every` where no G^R <= H.
        every[:] = 0xFFFFFFFF
        some[:] = 0
        for move in defences:
            low = move % _BLOCK
            if move != low and base & move == move - low:
                options = at_least[base - move + low :]
                for i in range(_BLOCK - low):
                    some[i + low] |= options[i] if i & low == 0 else np.uint32(0)
        for move in attacks:
            low = move % _BLOCK
            if move != low and base & move == move - low:
                options = not_at_most[base - move + low :]
                for i in range(_BLOCK - low):
                    every[i + low] &= options[i] if i & low == 0 else np.uint32(0xFFFFFFFF)

        # Step 2. The other moves stay in this block, so its positions are finished one by one.
        for i in range(_BLOCK):
            allowed, reached = np.int64(every[i]), np.int64(some[i])
            for move in low_defences:
                reached |= at_least[base + (i & ~move)] if i & move == move else 0
            for move in low_attacks:
                allowed &= not_at_most[base + (i & ~move)] if i & move == move else -1
            at_least[base + i], not_at_most[base + i] = _with_moves_in_the_bound(int(allowed), int(reached))


@kernel(inline="always")
def _with_moves_in_the_bound(allowed: int, reached: int) -> tuple[int, int]:
    """The two words of G, from the moves in G and those in each H, which `Ups.left_options` lists.

    `allowed` marks where no G^R <= H, and `reached` where some G^L >= H. G is *above* H if G >= H, and *beats* H if
    G <= H fails. So G is above H if that is allowed and G beats every H^L. It beats H if that is reached or G is above
    some H^R.
    """
    # Step 1. Zero has no options, and the only option of star is zero.
    above_zero = (allowed >> _ZERO) & 1
    beats_zero = (reached >> _ZERO) & 1
    above_star = (allowed >> _STAR) & beats_zero
    beats_star = ((reached >> _STAR) & 1) | above_zero
    above = (above_zero << _ZERO) | (above_star << _STAR)
    beats = (beats_zero << _ZERO) | (beats_star << _STAR)

    # Step 2. Left moves from ups to zero, and from up-star to star as well. Right does likewise from downs.
    # Negating a flag of 1 makes a word of ones.
    barred_up_star = (1 - beats_star) << (_STAR + 1)
    above |= allowed & _POSITIVE & -beats_zero & ~barred_up_star
    beats |= ((reached | -above_zero) & _NEGATIVE) | (above_star << (_STAR - 1))

    # Step 3. The other player's move goes one step toward zero, and switches the star.
    above |= allowed & _NEGATIVE & (_switched(beats) >> 1)
    beats |= (reached | (_switched(above) << 1)) & _POSITIVE
    return above, beats


@kernel(inline="always")
def _switched(word: int) -> int:
    """With a star added to each game: the halves of the word change places."""
    return (word >> 16) | ((word & 0xFFFF) << 16)
