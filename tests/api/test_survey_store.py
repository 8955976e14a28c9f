"""A survey with `store=` or `client=`: stopping it, damaging its file, and changing its family."""

import json
import shutil
import signal
import subprocess
import sys
import zlib
from dataclasses import dataclass

import networkx as nx
import pytest
from folders import SAMPLES

import bulo_cgt as bc
from bulo_cgt.api.survey_rows import Decider
from bulo_cgt.cli import options

KAYLES = bc.octal("0.77")

# The surveys in the frozen sample.
SAMPLED = [
    (bc.domineering, ["2x2", "2x3"], ["outcome", "remoteness", "value", "temperature", "atomic_weight"]),
    (bc.bulo, ["2x3"], ["outcome", "misere_grundy", "genus", "misere_form"]),
    (bc.bonus_nim, ["1x3"], None),
    (lambda n: KAYLES.heap(n) + bc.kayles(2).start + bc.parse_value("*2") + 1, [5], "value"),
    (lambda n: bc.bulquack(columns=n, depth=2, pieces=4, kills=2), [2], None),
]


@dataclass(frozen=True)
class Countdown(bc.ImpartialPosition):
    beans: int

    def options(self):
        return [Countdown(self.beans - 1)] if self.beans else []


@pytest.fixture
def decided(monkeypatch):
    """The kind of each result that is computed, and not read."""
    kinds, decide = [], Decider.decide
    monkeypatch.setattr(Decider, "decide", lambda self, row: (kinds.append(self._kind), decide(self, row))[1])
    return kinds


def findings(survey):
    return [{key: (type(value), value) for key, value in row.items() if key != "seconds"} for row in survey]


def heaps(store, largest=5):
    return [row["grundy"] for row in bc.survey(KAYLES.heap, range(largest + 1), "grundy", store=store)]


def test_the_frozen_sample_is_read_whole(tmp_path, decided):
    store = shutil.copytree(SAMPLES / "survey-v1", tmp_path / "store")
    domineering, bulo, bonus, mixed, bulquack = (bc.survey(*call, store=store) for call in SAMPLED)
    assert decided == []
    assert (domineering[1]["value"], str(domineering[1]["temperature"])) == (bc.parse_value("{2|-1/2}"), "5/4")
    assert (domineering[1]["outcome"], domineering[0]["left_remoteness"]) == (bc.Outcome.N, 1)
    assert (bulo[0]["p_positions"], bulo[0]["misere_form"]) == (13, bc.misere_form(bc.bulo(2, 3).start))
    assert (bonus[0]["margin"], str(mixed[0]["value"])) == (5, "1*4")
    assert isinstance(bulquack[0]["outcome"], bc.Outcome)


@pytest.mark.parametrize("call", SAMPLED[:4])
def test_stored_rows_equal_computed_ones(tmp_path, decided, call):
    first = bc.survey(*call, store=tmp_path)
    decided.clear()
    again = bc.survey(*call, store=tmp_path)
    assert (decided, again.columns, findings(again)) == ([], first.columns, findings(first))
    assert [row["seconds"] for row in again] == pytest.approx([row["seconds"] for row in first], abs=1e-5)


def test_only_new_sizes_and_kinds_are_computed(tmp_path, decided):
    heaps(tmp_path, 3)
    decided.clear()
    bc.survey(KAYLES.heap, range(5), ["grundy", "genus"], store=tmp_path)
    assert sorted(decided) == ["genus"] * 5 + ["grundy"]


def test_an_undecided_row_is_tried_again(tmp_path):
    assert bc.survey(bc.bulo, [(4, 5)], store=tmp_path, seconds=0)[0]["method"] == "undecided"
    assert bc.survey(bc.bulo, [(4, 5)], store=tmp_path)[0]["outcome"] is bc.Outcome.N
    assert bc.survey(bc.bulo, [(4, 5)], store=tmp_path, seconds=0)[0]["outcome"] is bc.Outcome.N


def test_a_changed_family_reads_nothing_stale(tmp_path, decided):
    families = [
        lambda n: bc.bulo(1, n),
        lambda n: bc.bulo(1, n).start,
        lambda n: bc.bulo(1, n).position("o.oo"),
        lambda n: bc.bulo(1, n, misere=False),
        lambda n: bc.bulo(1, n, longest=2),
        lambda n: bc.eatcake(1, n),
        lambda n: bc.eatcake(n, 1),
        lambda n: bc.bonus_nim(1, n),
        lambda n: bc.bonus_nim(1, n, bonus=3),
        lambda n: bc.bonus_nim(1, n, opening_rule=False),
        lambda n: bc.node_kayles(nx.path_graph(n)),
        lambda n: bc.node_kayles(nx.cycle_graph(n)),
        lambda n: bc.col(nx.cycle_graph(n)),
        KAYLES.heap,
        bc.octal("0.07").heap,
        bc.octal("0.77", misere=True).heap,
        lambda n: KAYLES.heap(n) + 1,
        lambda n: KAYLES.heap(n) - 1,
    ]
    for count, family in enumerate(families, 1):
        bc.survey(family, [4], store=tmp_path)
        assert len(decided) == count


def test_a_class_of_ones_own_is_refused_before_anything_is_written(tmp_path):
    class Heap(bc.Heap):
        def options(self):
            return []

    for family in (Countdown, lambda n: KAYLES.heap(n) + Countdown(n), lambda n: Heap(KAYLES, n)):
        with pytest.raises(bc.InputError, match=r"rules of your own class \w+ cannot be known"):
            bc.survey(family, [3], store=tmp_path / "store")
    assert not (tmp_path / "store").exists()


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs kill -9")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_stopped_survey_goes_on(tmp_path, decided, stop):
    program = f"""
import signal, sys
import bulo_cgt as bc
from bulo_cgt.api.survey_rows import Decider
decide = Decider.decide
Decider.decide = lambda self, row: signal.raise_signal(signal.{stop}) if row == 4 else decide(self, row)
bc.survey(bc.octal("0.77").heap, range(6), "grundy", store=sys.argv[1])
"""
    stopped = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True)
    assert stopped.returncode == -getattr(signal, stop)
    assert (heaps(tmp_path), len(decided)) == ([0, 1, 2, 3, 1, 4], 2)


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        (lambda data: data[:-20], 1),
        (lambda data: data[:-20] + b"\0" * 99, 1),
        (lambda data: data.replace(b'"grundy": 3', b'"grundy": 7'), 1),
        (lambda data: data + b"\n[]\n\xff\xfe\n{}", 0),
        (lambda data: b"\xef\xbb\xbf" + data.strip().replace(b"\n", b"\r\n") + b"\r\n", 0),
        (lambda data: b"", 6),
    ],
)
def test_a_damaged_line_is_computed_again(tmp_path, decided, change, lost):
    values, path = heaps(tmp_path), tmp_path / "survey.jsonl"
    path.write_bytes(change(path.read_bytes()))
    decided.clear()
    assert (heaps(tmp_path), heaps(tmp_path), len(decided)) == (values, values, lost)


def test_a_later_version_or_a_strangers_file_is_left_alone(tmp_path):
    later = {"format": "bulo_cgt survey", "version": 2}
    later["crc32"] = zlib.crc32(json.dumps(later, sort_keys=True, separators=(",", ":")).encode())
    path = tmp_path / "survey.jsonl"
    for text, message in [(json.dumps(later), "version 2"), ('{"my": "answers"}', "not a survey's file")]:
        path.write_text(text)
        with pytest.raises(bc.StorageError, match=message):
            heaps(tmp_path)
        assert path.read_text() == text
    with pytest.raises(bc.StorageError, match="a store is a folder"):
        heaps(path)


def test_rows_spread_over_a_cluster(tmp_path, decided):
    distributed = pytest.importorskip("distributed")
    call = lambda n: KAYLES.heap(n - 1), range(8), ["grundy", "genus"]
    with options.local_cluster(1, threads=1) as local, distributed.Client(local, set_as_default=False) as client:
        spread = bc.survey(*call, client=client, store=tmp_path)
        assert "time limit" in bc.survey(KAYLES.heap, [5000], "genus", client=client, seconds=0.1)[0]["reason"]
    assert findings(bc.survey(*call, store=tmp_path)) == findings(spread)
    assert decided == []
    assert findings(spread) == findings(bc.survey(*call))
    with pytest.raises(bc.InputError, match="must be a dask"):
        bc.survey(*call, client="tcp")
