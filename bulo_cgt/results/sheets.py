"""Which games the tables list, and how each is decided. No result is written here.

The boards that are within reach come first, with the method for each and what it takes. The sheets follow.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import product

from bulo_cgt.boards.board import Board
from bulo_cgt.bulquack_game.rules.game import BEHIND, HIT, BulquackGame, bulquack
from bulo_cgt.core.outcome import Outcome
from bulo_cgt.results import measures, published, theorems
from bulo_cgt.results.plans import (
    Cost,
    Plan,
    Sheet,
    by_canonical_forms,
    by_certificate,
    by_grundy_certificate,
    by_retrograde,
    by_search,
    by_stored_table,
    by_table,
    by_theorem,
    compared,
)
from bulo_cgt.takeaway.rules.catalogue import bonus_nim, bulo, cram, domineering, eatcake, nimbi, tactex
from bulo_cgt.takeaway.rules.game import Game
from bulo_cgt.takeaway.rules.graph_games import node_kayles
from bulo_cgt.takeaway.rules.move_sets import pentominoes, runs, shapes

Size = tuple[int, int]
Methods = Mapping[str, Mapping[Size, Cost]]


def _quick(sizes: str, seconds: float = 0.5, mib: int = 256) -> dict[Size, Cost]:
    pairs = (size.split("x") for size in sizes.split())
    return {(int(rows), int(columns)): Cost(seconds, mib) for rows, columns in pairs}


def _large(sizes: str, seconds: float, mib: int = 256) -> dict[Size, Cost]:
    return {size: cost._replace(large=True) for size, cost in _quick(sizes, seconds, mib).items()}


# Tables beyond the usual limits, which fit because only one part of each symmetry class is kept.
MISERE_TABLES = {(2, 19), (3, 13)}
MISERE_VARIANT_TABLES = {"Tac Tex, side 4"}
STORED_MISERE_TABLES = _large("4x10", 800, 8 * 1024)  # and 33 GiB in the temporary folder
GRUNDY_TABLES = {(3, 11), (3, 12), (4, 9), (5, 7)}
MISERE_GRUNDY_TABLES = {(3, 11), (4, 9), (5, 7)}

MISERE: Methods = {
    "split": _quick("5x8 6x7")
    | _quick("7x7", 15, 1024)
    | _large("5x10", 1)
    | _large("4x11 5x9 5x11", 5, 512)
    | _large("5x12", 30, 1024)
    | _large("7x8", 330, 9 * 1024)
    | _large("4x13 6x9", 1100, 17 * 1024),
    "search": _large("2x20", 200, 8192),
}
DOUBLES = dict(
    sorted(
        (
            _quick("2x2 2x3 2x4 2x5 2x6 2x7 2x8 2x9 3x3 3x4 3x5 3x6 4x4")
            | _large("2x10", 1)
            | _large("2x11 4x5", 5, 512)
            | _large("2x12 3x7", 20, 1024)
        ).items()
    )
)

# Grundy values with a certificate, and those that rest on the nimber search alone.
GRUNDY = _quick("2x17 2x19", 1, 1024) | _large("2x21", 3, 1024) | _large("2x23", 12, 2048)
GRUNDY |= _large("2x25", 45, 2048) | _large("2x27", 100, 6 * 1024) | _large("2x29", 350, 18 * 1024)
SEARCHED_GRUNDY = _large("2x31", 600, 12 * 1024)
CRAM = _quick("2x13 2x15 2x17 3x9 3x10 3x11 3x12 3x13 4x7 4x9 5x5 5x6", 0.3, 1024)
CRAM |= _large("3x14 3x15 4x11 5x7 5x8", 3, 2048) | _large("5x9", 30, 4096) | _large("7x7", 200, 18 * 1024)
CRAM |= _large("6x7", 250, 18 * 1024) | _large("5x10", 420, 20 * 1024)
SEARCHED_CRAM = _large("4x13", 460, 16 * 1024) | _large("6x9", 700, 18 * 1024)
NODE_KAYLES = {(3, columns): Cost(0.1, 1024) for columns in range(1, 9)}
NODE_KAYLES |= _large("3x9 3x10 3x11 3x12 3x13 3x14 3x15 3x16 3x17 3x18 3x19 3x20", 2, 2048)

EATCAKE: Methods = {
    "cuts": _quick("2x18 3x12 4x9 4x10 4x11 5x10 5x11 6x6 6x7 6x8 6x12 7x7 7x8 8x8 8x9 9x9", 1, 1024)
    | _large("4x12 4x13 4x15 5x8 5x9 5x12 5x13 5x14 6x9 6x10 6x11 7x9 8x10", 2, 1024)
    | _large("7x10 7x11 8x11 9x10 9x11 10x10 12x12", 6, 1024)
    | _large("10x11 11x11", 25, 1024)
    | _large("8x12 9x12 10x12", 70, 2560)
    | _large("7x12 11x12", 180, 2560),
}
EATCAKE_VALUES = _large("2x13", 10, 1024) | _large("2x14 5x5", 35, 2560) | _large("2x15 3x9", 70, 7 * 1024)
DOMINEERING: Methods = {
    "search": _quick("2x14 2x15 2x16 2x17 2x18 3x9 3x10 3x11 3x12 4x7 4x8 4x9 5x6 5x7 5x11 5x12 6x6", 0.3, 1024)
    | _large("4x10 4x11 4x12 5x8 5x9 5x10 6x7 6x8 6x9 7x7 7x8", 1, 1024)
    | _large("7x9 7x10", 4, 1024)
    | _large("6x10 6x11 7x12 8x8", 25, 2048)
    | _large("6x12 7x11 8x9", 110, 6 * 1024)
}
SEARCHED_DOMINEERING = _large("9x9", 700, 17 * 1024)  # its strategy would take gigabytes


# The sheets


LONGEST_SIDE = 12  # every rectangle up to this is listed, and longer ones of two rows while they fit a table
BONUS = 4

# The most cells in a table of one bit a position, of two bits, of a byte, and of canonical forms.
_BIT_CELLS, _TWO_BIT_CELLS, _BYTE_CELLS, _VALUE_CELLS = 36, 35, 32, 24
_CRAM_CELLS, _DOMINEERING_CELLS = 24, 26  # beyond these their searches are quicker than tables


_SMALL_BULQUACK = {2: (2, 3, 4, 5), 3: (2, 3, 4), 4: (2, 3)}  # by depth, the numbers of columns


@cache
def all_sheets() -> dict[str, Sheet]:
    outcomes = {"outcome": "outcome", "p_positions": "P-positions", "winning_openings": "winning openings"}
    openings = outcomes | {"openings": "up to symmetry"}
    grundy = {"value": "value", "largest": "largest of any position"}
    partizan = _counts("LRNP") | {"left_openings": "winning openings: Left", "right_openings": "Right"}
    values = {"atomic_weight": "atomic weight", "birthday": "birthday", "value": "value"}
    loopy = _counts("NPD") | {"plies": "plies"}
    halves = {size: bulo(*size).start for size in DOUBLES}
    doubles = {f"{r}x{c}": by_certificate(half + half, "split", DOUBLES[r, c]) for (r, c), half in halves.items()}
    misere = MISERE_TABLES.union(*MISERE.values())
    crams = CRAM | SEARCHED_CRAM
    agreement = {"published": "agrees with"}
    sheets = [
        _rectangles("misere", "Misère Bulo", openings | {"half_turn_fails": "half turn fails"}, _misere, beyond=misere),
        _rectangles("normal", "Normal-play Bulo", openings, _normal),
        _rectangles("grundy", "Grundy values of Bulo", grundy, _grundy, beyond=GRUNDY | SEARCHED_GRUNDY),
        Sheet("misere_grundy", "Misère Grundy values of Bulo", "size", grundy, dict(_misere_grundy())),
        Sheet("doubles", "Two copies of a misère Bulo board", "size", {"outcome": "outcome"}, doubles),
        Sheet("variants", "Variants in misère play", "game", outcomes, dict(_variants(misere=True))),
        Sheet("normal_variants", "Variants in normal play", "game", outcomes, dict(_variants(misere=False))),
        _rectangles("eatcake", "Eatcake", partizan, _eatcake, beyond=EATCAKE["cuts"]),
        _rectangles("eatcake_values", "Values of Eatcake", values, _eatcake_value),
        _rectangles("bonus_nim", "Bonus Nim", {"margin": "margin", "openings": "best openings"}, _bonus_nim, least=3),
        _rectangles("cram", "Grundy values of Cram", {"value": "value"} | agreement, _cram, beyond=crams),
        _rectangles("domineering", "Domineering", {"outcome": "outcome"} | agreement, _domineering),
        Sheet("node_kayles", "Node Kayles on grids", "size", {"value": "value"} | agreement, dict(_node_kayles())),
        Sheet("bulquack", "Bulquack", "columns/depth/pieces/kills", loopy, dict(_bulquack())),
    ]
    return {sheet.name: sheet for sheet in sheets}


def _counts(outcomes: str) -> dict[str, str]:
    return {"outcome": "outcome"} | {f"{name.lower()}_positions": f"{name}-positions" for name in outcomes}


def _rectangles(
    name: str,
    title: str,
    columns: dict[str, str],
    plan: Callable[[int, int], Plan | None],
    least: int = 1,
    beyond: Iterable[tuple[int, int]] = (),
) -> Sheet:
    sizes = sorted({*_sizes(), *beyond})
    return Sheet(name, title, "size", columns, {f"{r}x{c}": plan(r, c) for r, c in sizes if c >= least})


def _sizes() -> Iterator[tuple[int, int]]:
    for rows in range(1, LONGEST_SIDE + 1):
        longest = _BIT_CELLS // 2 if rows == 2 else LONGEST_SIDE
        yield from ((rows, columns) for columns in range(rows, longest + 1))


def _misere(rows: int, columns: int) -> Plan | None:
    if rows * columns <= _BIT_CELLS or (rows, columns) in MISERE_TABLES:
        return by_table(measures.rectangle_outcomes, bulo(rows, columns))
    if cost := STORED_MISERE_TABLES.get((rows, columns)):
        return by_stored_table(measures.rectangle_outcomes, bulo(rows, columns), cost)
    return _proved(bulo, (rows, columns), MISERE)


def _proved(game: Callable[[int, int], Game], size: Size, methods: Methods) -> Plan | None:
    found = (
        by_certificate(game(*size).start, method, costs[size]) for method, costs in methods.items() if size in costs
    )
    return next(found, None)


def _normal(rows: int, columns: int) -> Plan | None:
    if rows * columns <= _BIT_CELLS:
        return by_table(measures.outcomes, bulo(rows, columns, misere=False))
    return by_theorem("outcome", theorems.normal_outcome(rows, columns))


def _grundy(rows: int, columns: int) -> Plan | None:
    if rows * columns <= _BYTE_CELLS or (rows, columns) in GRUNDY_TABLES:
        return by_table(measures.grundy_values, bulo(rows, columns, misere=False), "grundy")
    if cost := GRUNDY.get((rows, columns)):
        return by_grundy_certificate(bulo(rows, columns, misere=False).start, cost)
    if cost := SEARCHED_GRUNDY.get((rows, columns)):
        return by_search(bulo(rows, columns, misere=False).start, "grundy", cost)
    return by_theorem("value", 0 if theorems.normal_outcome(rows, columns) is Outcome.P else None)


def _misere_grundy() -> Iterator[tuple[str, Plan]]:
    """Of a larger board nothing is known beyond its outcome, which has a sheet of its own."""
    for rows, columns in _sizes():
        if rows * columns <= _BYTE_CELLS or (rows, columns) in MISERE_GRUNDY_TABLES:
            yield f"{rows}x{columns}", by_table(measures.grundy_values, bulo(rows, columns), "misere_grundy")


def _eatcake(rows: int, columns: int) -> Plan | None:
    if rows * columns <= _TWO_BIT_CELLS:
        return by_table(measures.partizan_outcomes, eatcake(rows, columns))
    return _proved(eatcake, (rows, columns), EATCAKE)


def _cram(rows: int, columns: int) -> Plan | None:
    """Where both sides are even, the half turn is a pairing here too."""
    plan = by_theorem("value", 0 if rows % 2 == columns % 2 == 0 else None)
    if rows * columns <= _CRAM_CELLS:
        plan = by_table(measures.start_value, cram(rows, columns), "grundy")
    elif cost := CRAM.get((rows, columns)):
        plan = by_grundy_certificate(cram(rows, columns).start, cost)
    elif cost := SEARCHED_CRAM.get((rows, columns)):
        plan = by_search(cram(rows, columns).start, "grundy", cost)
    return compared(plan, "value", published.CRAM.get((rows, columns)))


def _node_kayles() -> Iterator[tuple[str, Plan | None]]:
    import networkx as nx

    for (rows, columns), cost in NODE_KAYLES.items():
        plan = by_grundy_certificate(node_kayles(nx.grid_2d_graph(rows, columns)).start, cost)
        yield f"{rows}x{columns}", compared(plan, "value", published.NODE_KAYLES.get((rows, columns)))


def _domineering(rows: int, columns: int) -> Plan | None:
    plan = _proved(domineering, (rows, columns), DOMINEERING)
    if rows * columns <= _DOMINEERING_CELLS:
        plan = by_table(measures.start_outcome, domineering(rows, columns))
    elif cost := SEARCHED_DOMINEERING.get((rows, columns)):
        plan = by_search(domineering(rows, columns).start, "outcome", cost)
    return compared(plan, "outcome", published.DOMINEERING.get((rows, columns)))


def _eatcake_value(rows: int, columns: int) -> Plan | None:
    cost = EATCAKE_VALUES.get((rows, columns))
    return by_canonical_forms(eatcake(rows, columns), cost) if cost or rows * columns <= _VALUE_CELLS else None


def _bonus_nim(rows: int, columns: int) -> Plan | None:
    if rows * columns <= _BYTE_CELLS:
        return by_table(measures.margin, bonus_nim(rows, columns, bonus=BONUS), "margin")
    if rows == columns == 7:
        return by_certificate(bonus_nim(rows, columns, bonus=BONUS).start, "bounds")
    return by_theorem("margin", theorems.bonus_nim_margin(rows, columns, BONUS))


def _variants(*, misere: bool) -> Iterator[tuple[str, Plan | None]]:
    for label, game in _variant_games(misere):
        if game.cells <= _BIT_CELLS or (misere and label in MISERE_VARIANT_TABLES):
            yield label, by_table(measures.outcomes, game)
        elif misere:
            yield label, None
        else:  # these boards all have a central counter
            yield label, by_certificate(game.start, "pairing")


def _variant_games(misere: bool) -> Iterator[tuple[str, Game]]:
    game = partial(Game, misere=misere)
    yield "Nimbi", nimbi(misere=misere)
    yield from ((f"Tac Tex, side {side}", tactex(side, misere=misere)) for side in range(2, 7))
    yield from ((f"Tac Tex, triangle {side}", game(Board.triangle(side), runs())) for side in range(3, 9))
    yield from ((f"Tac Tex, rhombus {n}x{n}", game(Board.rhombus(n, n), runs())) for n in (3, 4, 5, 6))
    squares = {f"{n}x{n}": Board.rectangle(n, n) for n in (3, 4, 5, 6)}
    for size, board in squares.items():
        yield f"{size}, all diagonals", game(board.with_diagonals(), runs())
    for size in ("3x3", "5x5"):
        yield f"{size}, Alquerque diagonals", game(squares[size].with_diagonals("alquerque"), runs())
    moves = {
        "gaps allowed": runs(gaps=True),
        "runs or diagonal crosses": runs() | shapes("o.o|.o.|o.o"),
        "runs or pentominoes": runs() | pentominoes(),
        "pentominoes only": pentominoes(),
    }
    for name, size in product(moves, ("4x4", "5x5")):
        yield f"{size}, {name}", game(squares[size], moves[name])
    yield from ((f"{size}, runs of at most 4", game(squares[size], runs(longest=4))) for size in ("5x5", "6x6"))


def _bulquack() -> Iterator[tuple[str, Plan | None]]:
    """As in the full game, each column brings two pieces and one kill."""
    for depth, columns in product(_SMALL_BULQUACK, range(2, 6)):
        game = bulquack(columns=columns, depth=depth, pieces=2 * columns, kills=columns)
        label = _settings(game)
        if columns in _SMALL_BULQUACK[depth]:
            yield label, by_retrograde(game)
        elif depth < 4:  # too large for a table, and too shallow for the safety game
            yield label, None
        else:
            yield label, by_certificate(game.start, "safety", Cost(12 if game == bulquack() else 1, 1024))
    for behind, hit in product(BEHIND, HIT):
        if (game := bulquack(behind=behind, hit=hit)) != bulquack():
            label = f"{_settings(game)}, behind={behind}, hit={hit}"
            yield label, by_certificate(game.start, "safety", Cost(12, 1024, large=True))


def _settings(game: BulquackGame) -> str:
    return f"{game.columns}/{game.depth}/{game.pieces}/{game.kills}"
