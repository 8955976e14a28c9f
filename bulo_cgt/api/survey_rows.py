"""Deciding one kind of value for the rows of a survey, which share what they can."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from bulo_cgt.api import theory_verbs
from bulo_cgt.api.families import SomeFamily, family_of, start_of
from bulo_cgt.api.proving import check_certificate
from bulo_cgt.api.sweeping import Entry
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.kinds import KINDS, KindName, Result
from bulo_cgt.core.oracle import Oracle
from bulo_cgt.core.outcome import Outcome
from bulo_cgt.core.resources import without_frames
from bulo_cgt.core.scheduler import BEYOND_REACH
from bulo_cgt.display.surveys import IMPOSSIBLE
from bulo_cgt.errors import BuloError, InputError
from bulo_cgt.theory.components import Analysis
from bulo_cgt.theory.summands import Term
from bulo_cgt.theory.workspace import working

# For each kind that the theory of sums gives: what it computes, and the attribute of that which is wanted.
THEORY: dict[str, tuple[Callable[[Analysis, Term, Budget], object], str | None]] = {
    "value": (theory_verbs.value_by, None),
    "temperature": (theory_verbs.value_by, "temperature"),
    "atomic_weight": (theory_verbs.value_by, "atomic_weight"),
    "genus": (theory_verbs.genus_by, None),
    "misere_form": (theory_verbs.misere_form_by, None),
}
PROVABLE = ("outcome", "margin")

_SEARCH_SECONDS = 10.0
_MODEST_TABLE = 2 << 30  # bytes

_SomeOracle = Oracle[Any, Any, Result]


@dataclass(frozen=True)
class RowLimits:
    """The budget for one kind of value in one row. None stands for the default."""

    seconds: float | None
    memory: int | None
    threads: int | None
    proof_seconds: float | None

    def budget(self, seconds: float | None) -> Budget:
        return Budget(seconds, self.memory, self.threads, progress=False)


class Decider:
    """Finds one kind of value for some games and positions, which it knows by the numbers of their rows.

    `overall` is the survey's own budget, whose progress bar stays alive while a row is worked on. The deciders of a
    survey share its `analysis`, so that a temperature costs nothing once the value is known.
    """

    def __init__(
        self, kind: str, subjects: Mapping[int, object], limits: RowLimits, overall: Budget, analysis: Analysis
    ) -> None:
        self._kind, self._subjects, self._limits = kind, subjects, limits
        self._overall, self._analysis = overall, analysis
        self._search_seconds = _SEARCH_SECONDS if limits.seconds is None else limits.seconds
        self._searching = limits.budget(self._search_seconds)  # shared oracles hold it, so each row restarts it
        self._shared: dict[SomeFamily, Iterator[tuple[int, _SomeOracle]]] = {}

    def decide(self, row: int) -> Entry:
        """By the first method that succeeds. If none does, it raises the error of the search, which says most."""
        subject = self._subjects[row]
        family, start = family_of(subject, "survey"), start_of(subject, "survey")
        with self._overall.stage("Deciding"):  # so that a solver's progress is not taken for the survey's
            self._overall.lend(self._searching, self._search_seconds)
            if self._kind in THEORY:
                return self._by_theory(start)
            timed = self._budget(self._limits.seconds)
            if self._has_table_first(subject):
                with suppress(*BEYOND_REACH):
                    return self._by_table(family, subject, timed, _MODEST_TABLE)
            if self._has_proof(family):
                with suppress(*BEYOND_REACH):
                    return self._by_proof(family, start)
            try:
                timed.lend(self._searching, self._search_seconds)
                return self._by_oracle(self._oracle(row, family, start), start)
            except BEYOND_REACH as error:
                failure: BuloError = without_frames(error)
            if family.surveys_by_table(subject):
                with suppress(*BEYOND_REACH):
                    return self._by_table(family, subject, timed, None)
            raise failure

    def _budget(self, seconds: float | None) -> Budget:
        budget = self._limits.budget(seconds)
        self._overall.lend(budget, budget.seconds)
        return budget

    def _has_table_first(self, subject: object) -> bool:
        """A game's table also counts its P-positions. For a Grundy value the nimber search is quicker."""
        return self._kind != "grundy" and family_of(subject, "survey").surveys_by_table(subject)

    def _has_proof(self, family: SomeFamily) -> bool:
        return self._limits.proof_seconds is not None and self._kind in PROVABLE and bool(family.methods)

    def _by_theory(self, start: Hashable) -> Entry:
        compute, attribute = THEORY[self._kind]
        form = compute(self._analysis, cast(Term, start), self._searching)
        if attribute is None:
            return {self._kind: form, "method": "forms"}
        try:
            with working("work on this value", self._searching):
                return {self._kind: getattr(form, attribute), "method": "forms"}
        except InputError as error:  # only an infinitesimal has an atomic weight
            return {self._kind: None, "method": IMPOSSIBLE, "reason": str(error)}

    def _by_table(self, family: SomeFamily, game: object, timed: Budget, memory: int | None) -> Entry:
        within = timed.part(timed.seconds)
        within.stated_memory = timed.stated_memory or memory
        table = family.solve(game, cast(KindName, self._kind), within, None, None)
        counts = {"p_positions": table.counts().get(Outcome.P, 0)} if self._kind == "outcome" else {}
        return _counted(table.report(start_of(game, "survey"))) | counts | {"method": "table"}

    def _by_proof(self, family: SomeFamily, start: Hashable) -> Entry:
        within = self._budget(self._limits.proof_seconds)
        proof = check_certificate(family.certify(start, None, within), self._budget(None))
        return {self._kind: getattr(proof, self._kind), "method": f"proof by {proof.method}"}

    def _by_oracle(self, oracle: _SomeOracle, start: Hashable) -> Entry:
        if KINDS[self._kind].needs_player(oracle.rules):
            return _counted(oracle.report(start)) | {"method": oracle.method}
        found: Entry = {self._kind: oracle.lookup(start), "method": oracle.method}
        with suppress(*BEYOND_REACH):  # the value may be known where the moves are not
            return _counted(oracle.report(start)) | {"method": found["method"]}
        return found

    def _oracle(self, row: int, family: SomeFamily, start: Hashable) -> _SomeOracle:
        """The next of the family's shared oracles, for a row that no table or proof comes before."""
        if not self._shares(row, family):
            return family.oracle(start, cast(KindName, self._kind), self._searching)
        # An error ends the family's iterator, so it is put back only on success, and otherwise begun again.
        oracles = self._shared.pop(family, None) or self._oracles_from(row, family)
        oracle = next(oracle for number, oracle in oracles if number == row)
        self._shared[family] = oracles
        return oracle

    def _shares(self, row: int, family: SomeFamily) -> bool:
        subject = self._subjects[row]
        is_ours = family_of(subject, "survey") is family
        return is_ours and not self._has_table_first(subject) and not self._has_proof(family)

    def _oracles_from(self, first: int, family: SomeFamily) -> Iterator[tuple[int, _SomeOracle]]:
        rows = [row for row in self._subjects if row >= first and self._shares(row, family)]
        starts = [start_of(self._subjects[row], "survey") for row in rows]
        return zip(rows, family.oracles(starts, cast(KindName, self._kind), self._searching), strict=True)


def decide_alone(subject: object, kind: str, limits: RowLimits) -> Entry:
    """One row on a worker of a cluster."""
    return Decider(kind, {0: subject}, limits, Budget(progress=False), theory_verbs.new_analysis()).decide(0)


def _counted(findings: Entry) -> Entry:
    return {
        key: len(value) if isinstance(value, list) else value
        for key, value in findings.items()
        if not key.endswith(("best_moves", "proved"))
    }
