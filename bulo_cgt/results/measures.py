"""Computing one entry: a dict of plain values. `known` says how they were found, and `checked` how they were checked.

`details` holds what depends on a prover's choices rather than on the game. It and `checked` are never compared.
"""

from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any

from bulo_cgt.answers.proof import Proof
from bulo_cgt.answers.whole_table import WholeTable
from bulo_cgt.api.evaluating import evaluate
from bulo_cgt.api.proving import prove, verify
from bulo_cgt.api.solving import solve
from bulo_cgt.api.sweeping import Entry as Entry
from bulo_cgt.api.theory_verbs import value
from bulo_cgt.bulquack_game.indexing import table_size
from bulo_cgt.bulquack_game.rules.game import BulquackGame
from bulo_cgt.bulquack_game.rules.position import BulquackPosition
from bulo_cgt.core.bitboards import permute
from bulo_cgt.core.kinds import KindName, Result
from bulo_cgt.core.outcome import Outcome, Player
from bulo_cgt.takeaway.rules.game import Game
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.tables.table import Table
from bulo_cgt.theory.workspace import release_values

IN_FULL, CHECKER, WRITTEN, UNCHECKED = "in full", "checker", "written proof", "no"
SAMPLED = "sample"  # found only in the results.json of an earlier release


def from_table(read: Callable[..., Entry], game: Game | BulquackGame, kind: KindName) -> Entry:
    return _checked(read, solve(game, kind, progress=False))


def from_stored_table(read: Callable[..., Entry], game: Game, memory: int) -> Entry:
    with TemporaryDirectory(prefix="bulo-") as folder:
        return _checked(read, solve(game, store=folder, memory=memory, progress=False))


def _checked(read: Callable[..., Entry], table: WholeTable[Any, Any, Result]) -> Entry:
    """`verify` tests every value against the rules, with none of the solver's code."""
    verify(table, progress=False)
    return {"known": "table", "checked": IN_FULL, **read(table)}


def outcomes(table: Table) -> Entry:
    start, moves = table.game.start, table.winning_moves(table.game.start)
    return {
        "outcome": str(table[start]),
        "p_positions": table.counts().get(Outcome.P, 0),
        "winning_openings": len(moves),
        "openings": _up_to_symmetry(table, moves),
    }


def rectangle_outcomes(table: Table) -> Entry:
    """Where the second player wins, also the openings to which the half-turn image is a losing reply."""
    game, start, entry = table.game, int(table.game.start), outcomes(table)
    if table[start] is Outcome.P and game.cells % 2 == 0:
        half_turn = range(game.cells)[::-1]
        images = {move: permute(move, half_turn) for move in game.masks}
        failures = [move for move, image in images.items() if move & image or table[start ^ move ^ image] is Outcome.N]
        entry["half_turn_fails"] = len(failures)
    return entry


def start_outcome(table: Table) -> Entry:
    return {"outcome": str(table[table.game.start])}


def start_value(table: Table) -> Entry:
    return {"value": table[table.game.start]}


def partizan_outcomes(table: Table) -> Entry:
    start, counts = table.game.start, table.counts()
    positions = {f"{name.lower()}_positions": counts.get(Outcome[name], 0) for name in "LRNP"}
    openings = {f"{side.value}_openings": len(table.winning_moves(start, player=side)) for side in Player}
    return start_outcome(table) | positions | openings


def grundy_values(table: Table) -> Entry:
    return start_value(table) | {"largest": max(table.counts())}


def margin(table: Table) -> Entry:
    start = table.game.start
    return {"margin": table[start], "openings": _up_to_symmetry(table, table.best_moves(start))}


def loopy_outcomes(table: Table[int | None]) -> Entry:
    """From a table of remoteness: the winner makes the last move, and a draw has none."""

    def outcome(plies: int | None) -> str:
        return "D" if plies is None else "PN"[plies % 2]

    counts = dict.fromkeys(("n_positions", "p_positions", "d_positions"), 0)
    for plies, count in table.counts().items():
        counts[f"{outcome(plies).lower()}_positions"] += count
    plies = table[table.game.start]
    return {"outcome": outcome(plies), "plies": plies, **counts}


def canonical_form(game: Game) -> Entry:
    try:
        form = value(game.start, seconds=None)
        found = {"atomic_weight": form.atomic_weight.to_text(), "birthday": form.birthday, "value": form.to_text()}
        return {"known": "table", "checked": UNCHECKED, **found}
    finally:
        release_values()


def searched(position: Position, kind: KindName, memory: int) -> Entry:
    """A Grundy value or an outcome that no certificate backs."""
    found = evaluate(position, kind, seconds=None, memory=memory, progress=False)
    result = {"outcome": str(found)} if kind == "outcome" else {"value": found}
    return {"known": "search", "checked": UNCHECKED, **result}


def proved_grundy(position: Position, memory: int) -> Entry:
    proof = prove(position, "grundy", method="nimbers", seconds=None, memory=memory, progress=False)
    return {"known": "certificate", "checked": CHECKER, "value": proof.value, "details": {"method": proof.method}}


def certificate(position: Position | BulquackPosition, method: str, memory: int) -> Entry:
    """`prove` returns only what the checker has accepted."""
    return from_proof(prove(position, method=method, seconds=None, memory=memory, progress=False))


def from_proof(proof: Proof) -> Entry:
    result = {"outcome": str(proof.outcome)} if proof.margin is None else {"margin": proof.margin}
    return {"known": "certificate", "checked": CHECKER, **result, "details": _details(proof)}


def _details(proof: Proof) -> dict[str, object]:
    arrays = proof.certificate.arrays
    details: dict[str, object] = {"method": proof.method}
    if proof.move is not None:
        details["move"] = str(proof.move)
    if "lost_pairs" in arrays:
        details |= {"classes": len(arrays["starts"]) - 1, "lost_pairs": len(arrays["lost_pairs"])}
    elif proof.method == "safety":
        details |= {
            "attackers": len(arrays["mover_set_of"]),
            "defenders": len(arrays["mover_defenders"]),
            "positions": table_size(proof.game),
        }
    elif "states" in arrays:
        details["states"] = len(arrays["states"])
    return details


def _up_to_symmetry(table: Table, moves: list[Move]) -> str:
    """The first name in each class, shortest moves first."""
    names = {}
    for move in sorted(moves, key=lambda move: (len(move.cells), str(move)), reverse=True):
        names[table.rules.symmetry_key(table.game.start.play(move))] = (len(move.cells), str(move))
    return " ".join(name for _, name in sorted(names.values()))
