"""The record against known values and the theorems; and the page, the paper and the citation that are made from it."""

import copy
import importlib
import json
import re
import shutil
import subprocess
import sys

import pytest
from folders import ROOT

import bulo_cgt as bc
from bulo_cgt.results import records
from bulo_cgt.results.sheets import all_sheets

RECORD = records.read_results(records.RECORDED)


@pytest.fixture
def paper(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "paper")
    return importlib.import_module


def test_the_record_holds_just_the_entries_that_are_planned():
    planned = [sheet.key(label) for sheet in all_sheets().values() for label, plan in sheet.rows.items() if plan]
    assert list(RECORD.entries) == planned
    checks = {"table": {"in full", "no"}, "certificate": {"checker"}, "theorem": {"written proof"}}
    checks["search"] = {"no"}
    assert all(entry["checked"] in checks[entry["known"]] for entry in RECORD.entries.values())
    assert {entry["known"] for entry in RECORD.entries.values()} == set(checks)


def test_large_entries_agree_with_other_sources():
    assert RECORD.entries["misere/6x6"]["p_positions"] == 5_166_659_293  # benchmarks/baselines/sliced.c
    assert RECORD.entries["misere/5x6"]["p_positions"] == 90_559_716  # the same
    assert RECORD.entries["grundy/4x5"]["value"] == 3  # CGSuite 2.2
    assert [RECORD.entries[f"grundy/2x{n}"]["value"] for n in (27, 29)] == [2, 2]  # benchmarks/baselines/nimbers.cpp


def test_the_sheets_agree_with_each_other():
    entries = RECORD.entries
    for key, entry in entries.items():
        sheet, _, size = key.partition("/")
        if sheet == "misere_grundy":
            assert (entry["value"] == 0) == (entries[f"misere/{size}"]["outcome"] == "P"), key
        if sheet == "grundy":
            assert (entry["value"] == 0) == all(int(side) % 2 == 0 for side in size.split("x")), key
        if sheet == "eatcake_values":
            value, (rows, columns) = bc.parse_value(entry["value"]), size.split("x")
            assert str(value.outcome) == entries[f"eatcake/{size}"]["outcome"], key
            assert (value == -value) == (rows == columns), key  # transposing a board swaps the players
        if sheet == "doubles":  # the middle line wins just when the two copies are lost
            rows, columns = map(int, size.split("x"))
            whole = entries.get(f"misere/{rows}x{2 * columns + 1}", {})
            if "openings" in whole:
                middle = "abcdefghijklm"[columns]
                assert (f"{middle}1-{middle}{rows}" in whole["openings"].split()) == (entry["outcome"] == "P"), key


def test_the_page_is_in_step_with_the_record(paper):
    text = paper("record").PAGE.read_text(encoding="utf-8")
    assert text == paper("record").page(text, RECORD.entries), "run `python paper/record.py`"
    assert r"2x13: {4\|13/4\*}" in text  # two bare stars would set the text between them in italics
    changed = copy.deepcopy(RECORD.entries)
    changed["misere/4x4"]["outcome"] = "N"
    assert text != paper("record").page(text, changed)


def test_the_papers_words_are_held_to_the_results(paper):
    assert paper("statements").contradicted(RECORD.entries) == []
    changed = copy.deepcopy(RECORD.entries)
    changed["bonus_nim/4x7"]["margin"] += 1
    assert paper("statements").contradicted(changed) == ["the theorem on Bonus Nim"]
    changed = copy.deepcopy(RECORD.entries)
    changed["eatcake/4x12"]["outcome"] = "R"
    del changed["eatcake/5x12"]
    assert paper("statements").contradicted(changed) == [
        "the conjecture on Eatcake",
        "no short board of Eatcake is open",
    ]


def test_every_result_that_the_paper_uses_is_generated(paper):
    source = (ROOT / "paper" / "bulo_cgt.tex").read_text(encoding="utf-8").partition(r"\begin{document}")[2]
    used = {f"result/{key}/{field}" for key, field in re.findall(r"\\result\{(.*?)\}\{(.*?)\}", source)}
    used |= {f"fact/{name}" for name in re.findall(r"\\fact\{(.*?)\}", source)}
    assert len(used) > 20
    assert used <= set(paper("generated").macros(RECORD, "the record"))


def test_the_abstract_claims_only_the_tables_that_are_recorded(paper):
    entries = copy.deepcopy(RECORD.entries)
    facts = paper("generated")._facts(entries)
    assert (facts["tabulated cells"], facts["larger tables"]) == (39, r"\by{4}{10}")  # 5x8 and 2x20 have certificates
    entries["misere/5x7"]["known"] = "certificate"
    assert paper("generated")._facts(entries)["tabulated cells"] == 34


def test_the_paper_names_the_values_that_rest_on_a_search(paper):
    searched = paper("generated")._searched
    entries = {"cram/3x3": {"known": "certificate", "checked": "checker"}}
    assert searched(entries, "cram", "Cram") == "None of our values of Cram rests on a search alone."
    entries["cram/3x5"] = {"known": "search", "checked": "no"}
    assert searched(entries, "cram", "Cram") == r"We have no certificate for Cram on \by{3}{5}."


def test_the_table_of_grundy_values_tells_equal_from_not_computed(paper):
    normal = {f"grundy/2x{n}": {"known": "table", "value": 2} for n in (2, 3, 4)}
    misere = {f"misere_grundy/2x{n}": {"known": "table", "value": n} for n in (2, 3)}
    upper, lower = paper("generated")._both_conventions(normal | misere, "2", [(2, n) for n in range(1, 6)])
    assert (upper[2:], lower[2:]) == (["", "2", "2", "2", "?"], ["", "$=$", "3", "?", "?"])


def test_the_worked_example_is_the_certificate_of_eatcake_7x7():
    lemmas = bc.prove(bc.eatcake(7, 7).start, method="cuts").certificate.evidence["lemmas"]
    (cut,) = lemmas[-1]["cuts"]
    parts = sorted((lemmas[part["lemma"]]["kind"], len(part["cells"])) for part in cut)
    assert (parts, lemmas[-1]["replies"]) == ([("pairing", 18), ("table", 12), ("table", 12)], [])
    assert bc.value(bc.eatcake(3, 4).start) >= bc.parse_value("*")
    assert bc.value(bc.eatcake(1, 3).start) >= bc.parse_value("^*")


def test_the_paper_counts_the_shapes_of_the_crib_as_the_notebook_does():
    cells = json.loads((ROOT / "notebooks" / "9-a-crib-for-bulo.ipynb").read_text(encoding="utf-8"))["cells"]
    printed = "".join("".join(output.get("text", "")) for cell in cells for output in cell.get("outputs", []))
    source = (ROOT / "paper" / "bulo_cgt.tex").read_text(encoding="utf-8")
    counts = re.findall(r"^(\d+) (?:lost )?shapes$", printed, re.MULTILINE)
    assert len(counts) == 2
    assert re.findall(r"\$(\d+)\$\sshapes", source) == counts


def test_the_build_says_where_latex_is_missing(tmp_path):
    command = [sys.executable, ROOT / "paper" / "build.py"]
    done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 1
    assert "the paper needs LaTeX" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(not shutil.which("latexmk"), reason="needs LaTeX")
@pytest.mark.skipif(not (ROOT / "benchmarks" / "results" / "results.json").exists(), reason="needs recorded timings")
def test_the_paper_builds_without_warnings(paper, tmp_path, monkeypatch):
    monkeypatch.setattr(paper("build"), "BUILD", tmp_path)
    paper("build").main(["--recorded"], standalone_mode=False)
    assert not re.findall(r"Overfull.*|LaTeX Warning.*", (tmp_path / "bulo_cgt.log").read_text(errors="replace"))
    assert str(tmp_path).encode() not in (tmp_path / "bulo_cgt.pdf").read_bytes()


def test_the_citation_names_this_release():
    assert f"version: {bc.__version__}" in (ROOT / "CITATION.cff").read_text(encoding="utf-8").splitlines()
