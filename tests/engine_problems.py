"""Problems for the table solver's tests."""

from contextlib import contextmanager
from unittest import mock

import numpy as np
from hypothesis import strategies as st

from bulo_cgt.core.kinds import KINDS
from bulo_cgt.takeaway.tables import indexing, ordering, plans
from bulo_cgt.takeaway.tables.problem import Problem
from bulo_cgt.takeaway.tables.solving import solve_plan

ROW, COLUMN, DIAGONAL, ANTIDIAGONAL = (0, 1), (1, 0), (1, 1), (1, -1)

# Every kind, with each option that changes how it is solved.
FLAVOURS = {
    "normal": {"kind": "outcome"},
    "misere": {"kind": "outcome", "misere": True},
    "partizan": {"kind": "outcome", "partizan": True},
    "partizan misere": {"kind": "outcome", "misere": True, "partizan": True},
    "grundy": {"kind": "grundy"},
    "misere grundy": {"kind": "misere_grundy"},
    "remoteness": {"kind": "remoteness", "misere": True},
    "partizan remoteness": {"kind": "remoteness", "partizan": True},
    "margin": {"kind": "margin", "bonus": 4},
}


def runs(rows, columns, directions=(ROW, COLUMN), shortest=1, longest=99, wrap=False):
    masks = set()
    for start in range(rows * columns):
        for down, across in directions:
            mask, (row, column) = 0, divmod(start, columns)
            while 0 <= row < rows and 0 <= column < columns and not mask >> row * columns + column & 1:
                mask |= 1 << row * columns + column
                if shortest <= mask.bit_count() <= longest:
                    masks.add(mask)
                row, column = row + down, column + across
                if wrap:
                    row, column = row % rows, column % columns
    return tuple(sorted(masks))


def on_grid(rows, columns, *, partizan=False, shortest=1, longest=99, wrap=False, **options):
    """Bulo, or with `partizan` Eatcake."""
    lengths = {"shortest": shortest, "longest": longest, "wrap": wrap}
    if partizan:
        left, right = (runs(rows, columns, [direction], **lengths) for direction in (ROW, COLUMN))
        return Problem(rows * columns, masks=left, right_masks=right, **options)
    return Problem(rows * columns, masks=runs(rows, columns, **lengths), **options)


def at_random(chance, cells, moves, *, partizan=False, symmetry=None, **options):
    """Mostly small moves, closed under a permutation if one is given."""

    def masks():
        found = set()
        for _ in range(moves):
            members = chance.sample(range(cells), min(cells, chance.choice([1, 1, 2, 2, 3, 5])))
            while (mask := sum(1 << cell for cell in members)) not in found:
                found.add(mask)
                members = [symmetry[cell] for cell in members] if symmetry else members
        return tuple(sorted(found))

    return Problem(cells, masks=masks(), right_masks=masks() if partizan else None, **options)


@st.composite
def problems(draw, fewest=0, most=11):
    cells, kind = draw(st.integers(fewest, most)), draw(st.sampled_from(list(KINDS)))
    if cells == 0:
        return Problem(0, kind, (), draw(st.booleans()), bonus=3 * (kind == "margin"))
    small = st.sets(st.integers(0, cells - 1), min_size=1, max_size=3).map(lambda members: sum(1 << c for c in members))
    move = small | st.integers(1, (1 << cells) - 1)
    moves = st.lists(move, unique=True, max_size=25).map(tuple)
    right = draw(st.none() | moves) if kind in ("outcome", "remoteness") else None
    left = draw(moves)
    some = st.lists(st.sampled_from(left), unique=True, min_size=1).map(tuple)
    opening = None if right is not None or not left else draw(st.none() | some)
    bonus = draw(st.sampled_from([0, 4, -3, 127 - cells, cells - 127])) if kind == "margin" else 0
    return Problem(cells, kind, left, draw(st.booleans()), right, bonus, opening)


@contextmanager
def miniature_parts():
    """Tiles of two bundles, and symmetry at any cost, so that a small board crosses every level."""
    free = dict.fromkeys(["_UNORDERED_LINE_CELLS", "_FOLDED_LINE_CELLS", "_FILE_TOP_CELLS", "_SYMMETRY_COST"], 0)
    sizes = {"_PART_LINE_CELLS": range(1, 7), "_FILE_LINE_CELLS": range(1, 6), "_PART_COST": 50, "_FILE_COST": 50}
    with (
        mock.patch.multiple(indexing, LINE_CELLS=3),
        mock.patch.multiple(plans, _TASK_LINE_CELLS=4),
        mock.patch.multiple(ordering, **free, **sizes),
    ):
        yield


def solved(problem, threads=2, advance=lambda fraction: None, **options):
    return solve_plan(plans.Plan(problem, ordering.arrange(problem, **options)), threads, advance)


def natural(entries):
    """A whole table, indexed by bitboard."""
    return entries.lookup(np.arange(1 << entries.problem.cells, dtype=np.uint64))
