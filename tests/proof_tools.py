"""Seeded positions for the tests of proofs, and matches against a proof's strategy."""

import dataclasses
import random

import bulo_cgt as bc
from bulo_cgt.api.proving import check_certificate
from bulo_cgt.core.bitboards import mask_of, permute
from bulo_cgt.core.budget import Budget
from bulo_cgt.takeaway.rules.definition import game_to_json


def scattered(game, counters, seed):
    return game.position(mask_of(random.Random(seed).sample(range(game.cells), counters)))


def half_turned(game, chance, *, density=0.8):
    """Random counters that a half turn keeps, and none on the centre."""
    turn = range(game.cells)[::-1]
    half = mask_of(cell for cell in range(game.cells // 2) if chance.random() < density)
    return half | permute(half, turn)


def custom_game(chance):
    """Random masks under a random convention, with counters that may have no move."""
    cells = chance.randint(1, 11)

    def masks():
        sizes = [min(cells, chance.choice([1, 1, 2, 2, 3])) for _ in range(chance.randint(1, 2 * cells))]
        return [mask_of(chance.sample(range(cells), size)) for size in sizes]

    left, kind = masks(), chance.choice(["impartial", "partizan", "scoring"])
    if kind == "partizan":
        return bc.Game.from_masks(cells, left, right_masks=masks(), misere=chance.random() < 0.5)
    opening = chance.sample(left, chance.randint(1, len(left))) if chance.random() < 0.4 else None
    rule = {"bonus": chance.randint(-5, 5)} if kind == "scoring" else {"misere": chance.random() < 0.6}
    return bc.Game.from_masks(cells, left, opening_masks=opening, **rule)


def value(proof):
    return proof.outcome if proof.margin is None else proof.margin


def seats(proof):
    """(who moves first, the proof's side) for each match in which the proof promises something."""
    left, right = bc.Player
    if proof.margin is not None:
        return [(left, left), (left, right)]
    winner = {"N": lambda first: first, "P": lambda first: first.opponent, "L": lambda _: left, "R": lambda _: right}
    return [(first, winner[proof.outcome.name](first)) for first in (bc.Player if proof.game.partizan else [left])]


def assert_keeps_its_promise(proof, choose):
    """Play every seat to the end against `choose(match)`."""
    for first, side in seats(proof):
        match = bc.Match(proof.position, first=first)
        while not match.over:
            match.play(proof.reply(match.position, player=side) if match.player is side else choose(match))
        if proof.margin is None:
            assert match.winner is side
        else:
            lead = match.scores[side] - match.scores[side.opponent]
            assert lead >= (proof.margin if side is first else -proof.margin)


def at_random(seed):
    chance = random.Random(seed)
    return lambda match: chance.choice(match.moves())


def perfect(table, seed):
    chance = random.Random(seed)
    return lambda match: chance.choice(table.best_moves(match.position, player=match.player))


def is_accepted_for(game, certificate):
    """Whether the checker accepts the evidence for another game. If it does, the outcome must be that game's own."""
    moved = dataclasses.replace(certificate, claim={**certificate.claim, "game": game_to_json(game)})
    try:
        proof = check_certificate(moved, Budget())
    except bc.CertificateError:
        return False
    assert proof.outcome is bc.solve(game)[game.start]
    return True
