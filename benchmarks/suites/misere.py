"""Misère positions beyond the tables: wide sums decided from their components, and the pair table on threads."""

from collections.abc import Callable
from functools import partial

import bulo_cgt as bc
from benchmarks.bench import Bench
from bulo_cgt.core.budget import Budget
from bulo_cgt.takeaway.methods.split.game_classes import Classifier
from bulo_cgt.theory.misere.pair_tables import PairTable

TITLE = "Misère positions"
NOTES = (
    "`seconds` cover finding a certificate and checking it. The table of pairs holds every sum of two classes of one "
    "half; it is timed alone, and its baseline is the same table on one thread."
)

_POSITIONS: dict[str, tuple[str, Callable[[], bc.Position]]] = {
    "row_200": ("Bulo 1x200", lambda: bc.bulo(1, 200).start),
    "bulo_3x40": ("Bulo 3x40", lambda: bc.bulo(3, 40).start),
    "squares_18": ("18 copies of Bulo 2x2", lambda: 18 * bc.bulo(2, 2).start),
    "kayles_200": ("Kayles, a row of 200", lambda: bc.kayles(200, misere=True).start),
    "squares_6": ("6 copies of Bulo 3x3", lambda: 6 * bc.bulo(3, 3).start),
    "bulo_2x15": ("Bulo 2x15", lambda: bc.bulo(2, 15).start),
}


def run(bench: Bench) -> None:
    for key, (label, build) in _POSITIONS.items():
        seconds, proof = bench.time(partial(_fresh_proof, build()), repeats=2)
        bench.agree(label, prove=proof.outcome, evaluate=bc.evaluate(proof.position))
        bench.record(key, label, result=str(proof.outcome), method=proof.method, seconds=seconds)
    _pairs(bench, bc.bulo(3, 7))


def _fresh_proof(position: bc.Position) -> bc.Proof:
    bc.release_values()
    return bc.prove(position)


def _pairs(bench: Bench, half: bc.Game) -> None:
    classifier = Classifier(True, Budget())
    classifier.subsets(half.cells, half.masks)
    classes = range(classifier.count)

    def lost_doubles(threads: int) -> int:
        return int(
            PairTable(*classifier.graph, (classes, classes), Budget(threads=threads)).lost(classes, classes).sum()
        )

    (alone, expected), (shared, found) = (bench.time(partial(lost_doubles, n), repeats=2) for n in (1, bench.threads))
    bench.agree(f"the classes of {half} that are lost when doubled", one_thread=expected, threads=found)
    figures = {"classes": classifier.count, "threads": bench.threads, "seconds": shared, "baseline_seconds": alone}
    bench.record("pairs", str(half), table="The table of pairs", **figures)
