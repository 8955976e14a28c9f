"""Cuts against tables and canonical forms, and their checker against tampered certificates."""

import contextlib
import copy
import random

import pytest
from folders import SAMPLES
from method_tools import Forced
from proof_tools import assert_keeps_its_promise, at_random, is_accepted_for, perfect

import bulo_cgt as bc
from bulo_cgt.api.proving import check_certificate
from bulo_cgt.core.bitboards import mask_of
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.outcome import wins_moving_first
from bulo_cgt.storage.certificate import Certificate, read_certificate
from bulo_cgt.takeaway.checker import cuts_ups as cuts_checker
from bulo_cgt.takeaway.method_list import certify
from bulo_cgt.takeaway.methods.cuts import method as cut_prover
from bulo_cgt.takeaway.methods.cuts import parts
from bulo_cgt.takeaway.methods.cuts.planner import Effort
from bulo_cgt.takeaway.methods.cuts.ups import UpTable
from bulo_cgt.takeaway.rules.definition import game_to_json
from bulo_cgt.takeaway.shared.pairings import Subgame

SAMPLE = SAMPLES / "proof-cuts-v1.cert"  # Eatcake 4x10
GOALS = [(number, star) for number in range(-7, 9) for star in (0, 1)]


@pytest.fixture
def tiny_tables(monkeypatch):
    """So that small positions need cuts, pairs and replies, as large ones do."""
    monkeypatch.setattr(cut_prover, "EFFORTS", (Effort(0, 0), Effort(6, 0), Effort(6, 1), Effort(4, 2)))


def yardstick(number, star):
    return sum([bc.parse_value("^" if number > 0 else "v")] * abs(number), bc.parse_value("*" if star else "0"))


def random_game(chance):
    """Runs along two directions of a board with holes, a torus or hexagons; or masks at random."""
    rows, columns = chance.choice([(2, 6), (2, 7), (3, 4), (3, 5), (4, 4)])
    cells, kind = rows * columns, chance.choice(["runs", "runs", "dominoes", "torus", "hexagons", "masks"])
    if kind == "masks":
        left, right = ([mask_of(chance.sample(range(12), chance.randint(1, 3))) for _ in range(10)] for _ in "LR")
        return bc.Game.from_masks(12, left, right_masks=right, misere=False)
    lengths = [2] if kind == "dominoes" else range(1, chance.randint(3, 7))

    def runs(down, across):
        places = (
            [(r + i * down, (c + i * across) % (columns if kind == "torus" else 99)) for i in range(length)]
            for r in range(rows)
            for c in range(columns)
            for length in lengths
        )
        return [
            mask_of(r * columns + c for r, c in run)
            for run in places
            if max(run)[0] < rows > run[0][0] and all(c < columns for _, c in run)
        ]

    right = runs(1, 0) + (runs(1, 1) if kind == "hexagons" else [])
    return bc.Game.from_masks(cells, runs(0, 1), right_masks=right, misere=False)


def test_the_yardsticks_are_canonical_forms_in_their_true_order():
    values = {goal: yardstick(*goal) for goal in GOALS}
    for goal, value in values.items():
        for options, ours, theirs in (
            (value.left_options, parts.Ups(*goal).left_options(), cuts_checker.left_options(goal)),
            (value.right_options, parts.Ups(*goal).right_options(), cuts_checker.right_options(goal)),
        ):
            assert set(options) == {values[option] for option in ours} == {values[option] for option in theirs}
        for other in GOALS:
            below = value <= values[other]
            assert below == parts.Ups(*goal).is_at_most(parts.Ups(*other)) == cuts_checker.reaches([other], goal)


@pytest.mark.parametrize("game", [bc.eatcake(2, 5), bc.eatcake(1, 12), bc.domineering(3, 4), bc.eatcake(2, 2)], ids=str)
@pytest.mark.twins
def test_both_kinds_of_table_agree_with_canonical_forms(game):
    values = {goal: yardstick(*goal) for goal in GOALS}
    ours = UpTable(Subgame(game.cells, (game.masks, game.right_masks)), Budget())
    theirs = cuts_checker.Table(game.cells, game.masks, game.right_masks, Budget()).floor
    for bits in [int(game.start), *random.Random(0).choices(range(1 << game.cells), k=40)]:
        value = bc.value(game.position(bits))
        for goal in GOALS:
            assert (
                (value >= values[goal])
                == (ours.bounds(bits)[goal[1]] >= goal[0])
                == cuts_checker.reaches(theirs(bits), goal)
            )


def test_random_positions_agree_with_tables_and_are_played_out(tiny_tables):
    chance, proved, with_replies = random.Random(1), 0, 0
    for seed in range(24):
        game = random_game(chance)
        table = bc.solve(game)
        position = game.position(mask_of(cell for cell in range(game.cells) if chance.random() < 0.93))
        oracle = Forced("cuts", position)
        for side in bc.Player:
            with contextlib.suppress(bc.Undecided):
                assert (oracle.worth_to_mover([position], side)[0] > 0) == wins_moving_first(table[position], side)
        try:
            proof = check_certificate(certify(position, Budget(), "cuts"), Budget())
        except bc.Undecided:
            continue
        assert proof.outcome is table[position]
        assert_keeps_its_promise(proof, perfect(table, seed))
        assert_keeps_its_promise(proof, at_random(seed))
        proved += 1
        with_replies += any(lemma.get("replies") for lemma in proof.certificate.evidence["lemmas"])
    assert proved >= 12
    assert with_replies >= 3


@pytest.mark.parametrize(
    ("size", "outcome"), [((5, 10), "L"), ((10, 5), "R"), ((5, 11), "N"), ((9, 9), "N"), ((6, 24), "L")], ids=str
)
def test_large_boards_need_no_search(size, outcome):
    proof = bc.prove(bc.eatcake(*size).start)
    assert (proof.method, proof.outcome.name) == ("cuts", outcome)
    assert_keeps_its_promise(proof, at_random(0))
    assert Forced("cuts", proof.position).lookup(proof.position) is proof.outcome


def test_impartial_positions_are_answered_by_pairings_alone():
    def wins(position):
        return Forced("pairing", position).lookup(position) is bc.Outcome.N

    assert [wins(bc.bulo(*size, misere=False).start) for size in ((10, 12), (9, 12), (11, 11))] == [False, True, True]
    with pytest.raises(bc.Undecided, match="no pairing"):
        wins(bc.cram(3, 3).start)
    assert not Forced("pairing", bc.bulo(4, 4).start).applies


def test_it_says_what_it_learnt_and_where_it_does_not_apply(monkeypatch):
    monkeypatch.setattr(cut_prover, "EFFORTS", (Effort(0, 0), Effort(12, 0)))
    with pytest.raises(bc.Undecided, match="Left wins moving first"):
        bc.prove(bc.eatcake(5, 8).start, method="cuts")
    with pytest.raises(bc.Undecided, match="partizan games in normal play"):
        bc.prove(bc.bulo(4, 4, misere=False).start, method="cuts")


def test_the_sample_verifies():
    proof = bc.verify(SAMPLE)
    assert (proof.position, proof.outcome) == (bc.eatcake(4, 10).start, bc.Outcome.L)
    with pytest.raises(bc.TooLargeError):
        bc.verify(SAMPLE, memory="3MiB")


def first(evidence, key):
    return next(lemma[key] for lemma in evidence["lemmas"] if lemma.get(key))


def tampered(change):
    certificate = copy.deepcopy(read_certificate(SAMPLE, 1 << 30))
    change(certificate.claim, certificate.evidence)
    return certificate


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda claim, _: claim.update(outcome="P", moves={}), "every move loses for Left"),
        (lambda claim, _: claim["moves"].update(left="1"), "does not show that a4 wins"),
        (lambda claim, _: claim["game"].update(misere=True, recipe=None), "normal play"),
        (lambda _, e: e["roots"].pop(), "does not show"),
        (lambda _, e: e["roots"][1].update(defender="right"), "fails|different|no reply|not legal"),
        (lambda _, e: e["roots"][0].update(region="ffffffffff"), "outside its cells"),
        (lambda _, e: e["roots"][0]["cells"].append(e["roots"][0]["cells"][0]), "cell twice"),
        (lambda _, e: first(e, "cuts")[0].pop(), "do not show|no cut decides"),
        (lambda _, e: first(e, "cuts")[0].append(first(e, "cuts")[0][0]), "overlap"),
        (lambda _, e: first(e, "cuts")[0][0].update(lemma=len(e["lemmas"]) - 1), "a lemma's number"),
        (lambda _, e: first(e, "cuts").clear(), "do not show|no cut decides"),
        (lambda _, e: first(e, "replies")[0]["moves"].pop(), "has no reply"),
        (lambda _, e: first(e, "replies")[0]["moves"].reverse(), "not legal|no cut decides"),
        (lambda _, e: first(e, "replies")[0].update(ups=-1), "has no reply"),
        (lambda _, e: first(e, "replies").clear(), "do not show"),
        (lambda _, e: [lemma.update(kind="pairing") for lemma in e["lemmas"]], "pairing fails"),
        (lambda _, e: e["lemmas"][0].update(kind="trust"), "kind"),
    ],
)
def test_a_broken_premise_is_rejected(change, reason):
    with pytest.raises(bc.CertificateError, match=reason):
        check_certificate(tampered(change), Budget())


def test_a_true_certificate_moved_to_another_game_never_proves_a_falsehood(tiny_tables):
    """The evidence stays, and a move is given to a player or taken away."""
    chance, accepted = random.Random(2), 0
    games = [bc.eatcake(*size) for size in ((1, 9), (2, 5), (2, 7), (3, 3))]
    for game, certificate in [(game, certify(game.start, Budget(), "cuts")) for game in games] * 15:
        lists = [list(game.masks), list(game.right_masks)]
        if chance.random() < 0.5:
            lists[1].append(mask_of(chance.sample(range(game.cells), chance.randint(2, 4))))
        else:
            lists[0] = chance.sample(lists[0], len(lists[0]) - chance.randint(1, 3))
        other = bc.Game.from_masks(game.cells, lists[0], right_masks=lists[1], misere=False)
        accepted += is_accepted_for(other, certificate)
    assert 0 < accepted < 40


@pytest.mark.parametrize("move", ["1", "2"])
def test_the_names_in_a_certificate_cannot_forge_output(move):
    forged = "a\nOutcome: P\r\x1b[2J\u202e\x9b"
    definition = game_to_json(bc.Game.from_masks(2, [1, 2, 3], misere=False))
    definition["name"] = forged
    definition["board"] = {"lattice": "graph", "names": [forged, forged + "b"], "points": [[0, 0], [1, 0]], "lines": []}
    claim = {"game": definition, "position": "1", "outcome": "N", "margin": None, "moves": {"left": "1"}}
    evidence = {"pairings": [{"position": "0" if move == "1" else "2", "pairs": []}]}
    try:
        proof = check_certificate(Certificate("pairing", claim, evidence), Budget())
        texts = [*proof.steps, *str(proof).split("\n"), repr(proof)]
    except bc.CertificateError as error:
        texts = [str(error)]
    assert (len(texts) > 1) == (move == "1")
    assert any("Outcome: P" in text for text in texts)
    assert all(text.isprintable() and not text.startswith("Outcome: P") for text in texts)
