"""The scheduler, with made-up methods on a made-up clock."""

import math

import pytest

import bulo_cgt as bc
from bulo_cgt.core import clock
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.methods import Finding, Method, Task
from bulo_cgt.core.scheduled_oracle import ScheduledOracle
from bulo_cgt.core.scheduler import Scheduler
from bulo_cgt.takeaway.rules.contract import TakeawayRules

START = bc.bonus_nim(3, 3).start


@pytest.fixture
def log(monkeypatch):
    """Each turn, as (name, seconds taken, memory given). Time passes only as turns are logged."""
    turns = []
    monkeypatch.setattr(clock, "now", lambda: sum(turn[1] for turn in turns))
    return turns


def method(log, name, *, cost=1, needs=math.inf, error=None, memory=0, certificate=None, **attributes):
    """It answers 3, or raises `error`, once it has had so many seconds."""

    class MadeUp(Method):
        had = 0

        def cost(self, question):
            return cost

        def run(self, question):
            self.budget.require(memory, "its table")
            seconds = min(needs - self.had, self.budget.remaining + 1e-6)
            log.append((name, seconds, self.budget.stated_memory))
            self.had += seconds
            self.budget.tick()
            if error:
                raise error
            return Finding(3, 3, "Because.", certificate=certificate)

    return type(name, (MadeUp,), {"name": name, "certifies": () if certificate is None else ("margin",), **attributes})


def task(*methods, **options):
    return Task(TakeawayRules(START.game), START, "margin", methods, **options)


def oracle(*methods, **limits):
    return ScheduledOracle(task(*methods), Budget(**limits))


def test_turns_double_and_follow_the_shares(log):
    favoured = method(log, "favoured", needs=30, takes_turns=True, share=4)
    found = oracle(method(log, "hopeless", takes_turns=True), favoured)
    assert (found.lookup(START), found.method) == (3, "favoured")
    assert [round(seconds) for name, seconds, _ in log if name == "favoured"] == [1, 2, 4, 8, 15]
    assert [round(seconds) for name, seconds, _ in log if name == "hopeless"] == [1, 2, 4]


def test_a_method_of_known_cost_takes_over_and_runs_to_its_end(log):
    found = oracle(method(log, "search", takes_turns=True), method(log, "table", cost=10, needs=50))
    assert found.lookup(START) == 3
    assert [(name, round(seconds)) for name, seconds, _ in log] == [
        ("search", 1),
        ("search", 2),
        ("search", 4),
        ("table", 50),
    ]


def test_a_free_method_runs_at_once_and_a_hopeless_one_last(log):
    declines = bc.Undecided("no lemma fits")
    methods = [
        method(log, name, cost=cost, needs=0, error=declines) for name, cost in [("c", math.inf), ("b", 5), ("a", 0)]
    ]
    with pytest.raises(bc.Undecided) as caught:
        oracle(*methods).lookup(START)
    assert [turn[0] for turn in log] == ["a", "b", "c"]
    assert not isinstance(caught.value, bc.OutOfBudget)


def test_time_runs_out(log):
    with pytest.raises(bc.OutOfBudget, match="time limit of 20 s"):
        oracle(method(log, "a", takes_turns=True), method(log, "b", takes_turns=True), seconds=20).lookup(START)
    assert clock.now() == pytest.approx(20)


def test_what_every_method_learnt_is_reported_for_the_position_that_it_is_about(log):
    lemma = method(log, "lemma", needs=0, error=bc.Undecided("no fit").noting("The corner is useless", bounds=(1, 9)))
    found = oracle(lemma, method(log, "search", needs=0, error=bc.OutOfBudget("it needs 3 TiB", -2, 5)))
    with pytest.raises(
        bc.OutOfBudget, match=r"lemma: no fit. The corner is useless.\nsearch: it needs 3 TiB"
    ) as caught:
        found.lookup(START)
    assert (caught.value.lower, caught.value.upper) == (1, 5)
    with pytest.raises(bc.OutOfBudget, match=r"In [o.|]{11}, ") as caught:
        found.ratings(START, bc.Player.LEFT)
    assert (caught.value.lower, caught.value.upper) == (None, None)


def test_methods_share_a_stated_memory_unless_they_decline(log):
    declines = method(log, "declines", needs=0, error=bc.Undecided("no"), takes_turns=True)
    keeps = method(log, "keeps", needs=0, error=bc.Undecided("no"), takes_turns=True, holds_memory=True)
    assert oracle(declines, keeps, method(log, "last", needs=0, takes_turns=True), memory=6000).lookup(START) == 3
    assert [turn[2] for turn in log] == [2000, 3000, 3000]


def test_a_table_that_needs_all_the_memory_gets_it(log):
    search = method(log, "search", takes_turns=True, holds_memory=property(lambda self: self.had > 0))
    assert oracle(search, method(log, "table", cost=2, needs=1, memory=5000), memory=6000).lookup(START) == 3
    assert log[-1] == ("table", 1, 6000)


def test_a_certificate_that_cannot_be_written_leaves_the_proof_to_the_others(log):
    def too_large():
        raise bc.OutOfBudget("the strategy is too large")

    methods = [
        method(log, "no certificate", needs=0),
        method(log, "fails", needs=0, certificate=too_large),
        method(log, "writes", needs=0, certificate=lambda: "written"),
    ]
    assert Scheduler(task(*methods, certify=True), Budget()).certify() == "written"
    assert [turn[0] for turn in log] == ["fails", "writes"]
