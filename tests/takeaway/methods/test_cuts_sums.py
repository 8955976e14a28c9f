"""The search of sums in `cuts`, and its checker, against brute force and against altered certificates."""

import dataclasses
import functools
import random

import pytest
from folders import SAMPLES
from proof_tools import assert_keeps_its_promise, at_random, is_accepted_for, perfect

import bulo_cgt as bc
from bulo_cgt.api.proving import check_certificate
from bulo_cgt.core import clock
from bulo_cgt.core.bitboards import mask_of, within
from bulo_cgt.core.budget import Budget
from bulo_cgt.storage.certificate import read_certificate
from bulo_cgt.takeaway.checker import cuts_sums
from bulo_cgt.takeaway.checker.cuts_ups import left_options, right_options
from bulo_cgt.takeaway.method_list import certify
from bulo_cgt.takeaway.methods.cuts import method as cut_prover
from bulo_cgt.takeaway.methods.cuts.planner import Effort, Planner
from bulo_cgt.takeaway.methods.cuts.sums import SumSearch
from bulo_cgt.takeaway.shared.pairings import Subgame

SAMPLE = SAMPLES / "proof-cuts-sums-v3.cert"  # Eatcake 5x5, by the search alone, with tables of 6 cells
KINDS = ["runs", "holes", "torus", "one-way", "masks", "not all-small"]


@pytest.fixture
def search_alone(monkeypatch):
    """With tiny tables, so that small positions need cuts and listed bounds, as large ones do."""
    monkeypatch.setattr(cut_prover, "EFFORTS", (Effort(6, 0, search=99),))


def random_game(kind, chance, rows, columns):
    cells = rows * columns

    def placed(steps):
        wrap = columns if kind == "torus" else 99
        places = ([(r + i, (c + j) % wrap) for i, j in steps] for r in range(rows) for c in range(columns))
        return [mask_of(r * columns + c for r, c in p) for p in places if all(r < rows and c < columns for r, c in p)]

    left = [mask for n in (1, 2, chance.randint(2, 3)) for mask in placed([(0, i) for i in range(n)])]
    right = [mask for n in (1, 2, chance.randint(2, 3)) for mask in placed([(i, 0) for i in range(n)])]
    if kind == "holes":
        left, right = (within(masks, ~(1 << chance.randrange(cells))) for masks in (left, right))
        left, right = ([*masks, *placed([(0, 0)])] for masks in (left, right))
    elif kind == "one-way":  # a mirror image is another game
        left += placed([(0, 0), (0, 1), (0, 3)])
        right += placed([(0, 0), (1, 1)])[:2]
    elif kind == "masks":
        left, right = (
            placed([(0, 0)]) + [mask_of(chance.sample(range(cells), chance.randint(2, 3))) for _ in range(5)]
            for _ in "LR"
        )
    elif kind == "not all-small":
        left, right = (chance.sample(masks, len(masks) // 2) for masks in (left, right))
    return bc.Game.from_masks(cells, sorted(set(left)), right_masks=sorted(set(right)), misere=False)


def brute_force(lists):
    @functools.cache
    def beats(bits, goal, side):
        """Whether the side, as Left, wins the position less the goal by starting."""
        options = [(bits ^ move, goal) for move in within(lists[side], bits)]
        options += [(bits, option) for option in right_options(goal)]
        return any(not beats(left, (-ups, star), 1 - side) for left, (ups, star) in options)

    return beats


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.twins
def test_every_floor_of_every_position_is_true(kind):
    """The prover's floors and the checker's, for both sides, once every position has been searched."""
    chance = random.Random(kind)
    game = random_game(kind, chance, *chance.choice([(2, 5), (3, 3)] if kind != "one-way" else [(2, 5)]))
    lists = (tuple(sorted(game.masks)), tuple(sorted(game.right_masks)))
    beats = brute_force(lists)
    search = SumSearch(Subgame(game.cells, lists), 3, Planner(Budget()))
    positions = range(1 << game.cells)
    for bits in chance.sample(positions, len(positions)):
        for side in (0, 1):
            move = search.winning_move(bits, side)
            assert (move is not None) == beats(bits, (0, 0), side)
            assert move is None or (move in within(lists[side], bits) and not beats(bits ^ move, (0, 0), 1 - side))

    def assert_true(bits, side, reached, beaten):
        assert not any(beats(bits, (-ups, star), 1 - side) for ups, star in reached if ups > -99)
        assert all(beats(bits, goal, side) for goal in beaten if goal[0] > -99)

    for side in (0, 1):
        checker = cuts_sums.Sums(game.cells, lists[side], lists[1 - side], search.evidence(side), Budget(), int)
        assert checker.checked
        for bits in positions:
            plain, starred, first, first_starred = search._floors_of_sum(search._split(search._whole, bits), side)
            assert_true(bits, side, [(plain, 0), (starred, 1)], [(first, 0), (first_starred, 1)])
            assert any(ups >= 2 * star for ups, star in checker.floor(bits)) != beats(bits, (0, 0), 1 - side)
            assert (checker.winning_move(bits) is not None) == beats(bits, (0, 0), side)
            for role, player in enumerate((side, 1 - side)):
                assert_true(bits, player, *checker._floors(checker._split(checker._whole, bits), role))


def test_the_brute_force_knows_the_options_of_ups():
    beats = brute_force(((1, 2, 3), (1, 2)))  # Eatcake 1x2, which is up
    assert left_options((1, 0)) == [(0, 0)]
    assert [beats(3, goal, 0) for goal in ((0, 0), (0, 1), (1, 0), (2, 1))] == [True, True, False, True]


def test_random_positions_are_proved_and_played_out(search_alone):
    chance, proved = random.Random(3), 0
    for seed, kind in enumerate(["runs", "holes", "torus"] * 3 + ["one-way", "masks"]):
        game = random_game(kind, chance, *chance.choice([(3, 5), (4, 4), (2, 7)]))
        table = bc.solve(game)
        position = game.position(mask_of(cell for cell in range(game.cells) if chance.random() < 0.95))
        try:
            certificate = certify(position, Budget(), "cuts")
        except bc.Undecided:  # one side has no cut
            continue
        proof = check_certificate(certificate, Budget())
        assert proof.outcome is table[position]
        assert_keeps_its_promise(proof, perfect(table, seed))
        assert_keeps_its_promise(proof, at_random(seed))
        proved += 1
    assert proved >= 6


@pytest.mark.parametrize("name", [SAMPLE.name, "proof-cuts-v1.cert"])
def test_a_sample_plays_on_after_the_time_for_its_check(name, monkeypatch):
    proof = bc.verify(SAMPLES / name, seconds=600)
    later = clock.now() + 601
    monkeypatch.setattr(clock, "now", lambda: later)
    assert_keeps_its_promise(proof, at_random(0))


def test_the_sample_verifies():
    proof = bc.verify(SAMPLE)
    assert (proof.position, proof.outcome) == (bc.eatcake(5, 5).start, bc.Outcome.N)
    with pytest.raises(bc.OutOfBudget, match="checking these cuts"):
        check_certificate(proof.certificate, Budget(memory="20KiB"))


def bounds(evidence, *, with_move):
    listed = evidence["searches"]["left"]["bounds"]
    return [bound for bound in listed if ("move" in bound) == with_move]


def on_the_board(evidence):
    return next(bound for bound in bounds(evidence, with_move=True) if bound["move"][1] != "0")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda e: e.pop("searches"), "no search is listed"),
        (lambda e: e["searches"]["left"]["bounds"].clear(), "do not show"),
        (lambda e: e["searches"]["left"].update(table=1), "no reply|does not reach"),
        (lambda e: e["searches"]["left"].update(table=99), "size of a table"),
        (lambda e: e["searches"].update(left=e["searches"]["right"]), "no reply|not legal|does not reach"),
        (lambda e: e["searches"]["left"]["boxes"].insert(0, [1, "1"]), "a box's number"),
        (lambda e: e["searches"]["left"]["boxes"].insert(0, [0, "0"]), "outside their box"),
        (lambda e: e["roots"][0].update(region="1ffffff"), "do not show"),
        (lambda e: e["roots"][0].update(region="-1"), "outside the board"),
        (lambda e: on_the_board(e)["components"].append([0, "2000000"]), "outside their box"),
        (lambda e: on_the_board(e).update(move=[0, "1ffffff"]), "not legal"),
        (lambda e: on_the_board(e).update(move=[-1, "1"]), "a component's number"),
        (lambda e: on_the_board(e).update(ups=20), "does not reach its bound"),
        (lambda e: on_the_board(e).update(ups=20, move=[0, "0"]), "a move in a bound does not reach"),
        (lambda e: bounds(e, with_move=False)[0].update(ups=20), "an attack on a sum has no reply"),
        # Nothing can attack the empty sum, so only the move in the bound shows that it is not at least up.
        (lambda e: bounds(e, with_move=False)[0].update(components=[], ups=1, star=0), "a move in a bound has no"),
    ],
)
def test_a_broken_premise_is_rejected(change, reason):
    certificate = read_certificate(SAMPLE, 1 << 30)
    change(certificate.evidence)
    with pytest.raises(bc.CertificateError, match=reason):
        check_certificate(certificate, Budget())


def test_a_search_needs_version_3():
    with pytest.raises(bc.CertificateError, match="version 3"):
        check_certificate(dataclasses.replace(read_certificate(SAMPLE, 1 << 30), version=2), Budget())


def test_a_bound_is_accepted_only_if_it_is_true():
    """Bounds at random are added to those of a search."""
    chance, game = random.Random(4), bc.eatcake(3, 3)
    lists = (tuple(sorted(game.masks)), tuple(sorted(game.right_masks)))
    search = SumSearch(Subgame(game.cells, lists), 2, Planner(Budget()))
    search.winning_move(int(game.start), 0)
    beats, verdicts = brute_force(lists), []
    for _ in range(120):
        bits, goal = chance.randrange(1, 1 << game.cells), (chance.randint(-3, 2), chance.randint(0, 1))
        bound = {"components": [[0, f"{bits:x}"]], "ups": goal[0], "star": goal[1]}
        if first := chance.random() < 0.5:
            bound["move"] = [0, f"{chance.choice([0, *within(lists[0], bits)]):x}"]
        evidence = search.evidence(0)
        evidence["bounds"] += [bound, bound]  # listed twice, it must not support itself
        try:
            cuts_sums.Sums(game.cells, *lists, evidence, Budget(), int)
        except bc.CertificateError:
            verdicts.append(False)
            continue
        verdicts.append(True)
        assert beats(bits, goal, 0) if first else not beats(bits, (-goal[0], goal[1]), 1)
    assert 20 < sum(verdicts) < 100


def test_a_true_certificate_moved_to_another_game_never_proves_a_falsehood(search_alone):
    chance, accepted = random.Random(5), 0
    game = bc.eatcake(3, 4)
    certificate = certify(game.start, Budget(), "cuts")
    for _ in range(20):
        lists = [list(game.masks), list(game.right_masks)]
        changed = chance.choice(lists)
        if chance.random() < 0.5:
            changed.append(mask_of(chance.sample(range(game.cells), 2)))
        else:
            changed.remove(chance.choice(changed))
        other = bc.Game.from_masks(game.cells, lists[0], right_masks=lists[1], misere=False)
        accepted += is_accepted_for(other, certificate)
    assert accepted < 20


@pytest.mark.slow
@pytest.mark.parametrize("size", [(6, 10), (6, 11), (7, 9)], ids=str)
def test_right_wins_these_boards_by_starting(size):
    proof = bc.prove(bc.eatcake(*size).start)
    assert (proof.method, proof.outcome) == ("cuts", bc.Outcome.N)
    for seed in range(3):
        assert_keeps_its_promise(proof, at_random(seed))
