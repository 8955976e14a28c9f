import subprocess
import sys
from collections import defaultdict

import pytest

import bulo_cgt as bc
from bulo_cgt.takeaway.rules.components import shape_of


def shape(game, text):
    return shape_of(game, int(game.position(text)))


def test_the_lost_positions_of_4x4_are_297_arrangements():
    game = bc.bulo()
    shapes = {shape_of(game, int(position)) for position in bc.solve(game).positions("P", up_to_symmetry=True)}
    assert (len(shapes), sum(len(components) == 1 for components in shapes)) == (297, 114)


def test_components_move_and_turn_apart():
    game = bc.bulo()
    assert shape(game, "oo..|o...|....|.ooo") == shape(game, "o...|o..o|o.oo|....")
    assert shape(game, "ooo.|....|....|....") != shape(game, "oo..|o...|....|....")
    assert shape(game, "oo..|oo..|....|....") == shape(bc.bulo(2, 2), "oo|oo")
    total = bc.bulo(1, 3).start + bc.bulo(2, 2).position("oo|.o")
    assert shape_of(total.game, int(total)) == shape(game, "oo..|o...|....|.ooo")


def test_a_motion_must_carry_the_moves():
    assert shape(bc.cram(2, 2), "..|##") == shape(bc.cram(2, 2), ".#|.#")
    assert shape(bc.domineering(2, 2), "..|##") != shape(bc.domineering(2, 2), ".#|.#")
    alquerque = bc.Game(bc.Board.rectangle(3, 3).with_diagonals("alquerque"), bc.runs())
    assert shape(alquerque, "oo.|o..|...") != shape(alquerque, "oo.|.o.|...")
    torus = bc.Game(bc.Board.torus(3, 5), bc.runs())
    assert shape(torus, "o...o|.....|o....") == shape(torus, ".oo..|..o..|.....")
    assert shape(torus, "o....|o....|o....") != shape(torus, "ooo..|.....|.....")  # a ring, and a row


@pytest.mark.parametrize(
    "game",
    [
        bc.Game(bc.Board.torus(3, 3), bc.runs()),
        bc.Game(bc.Board.triangle(4), bc.runs()),
        bc.Game(bc.Board.rectangle(3, 3).with_diagonals("alquerque"), bc.runs(gaps=True)),
        bc.Game.from_masks(9, bc.bulo(3, 3).masks),
        bc.eatcake(3, 3),
        bc.bonus_nim(3, 3),
    ],
    ids=str,
)
def test_a_shape_has_one_value_and_survives_the_boards_half_turn(game):
    table, values = bc.solve(game, "margin" if game.bonus else "remoteness"), defaultdict(set)
    for bits in range(1 << game.cells):
        values[shape_of(game, bits)].add(table.lookup(bits, player="left"))
        if game.cells == 9:
            assert shape_of(game, bits) == shape_of(game, int(f"{bits:09b}"[::-1], 2))
    assert all(len(found) == 1 for found in values.values())


def test_shapes_load_no_numba():
    code = (
        "import sys, bulo_cgt as bc, bulo_cgt.takeaway.rules.components as s; "
        "s.shape_of(bc.bulo(), 7); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "numba" not in loaded
