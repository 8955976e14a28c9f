"""The verifier accepts the stored samples, rejects every broken premise, and stands apart from the solvers."""

import ast
import copy
import dataclasses
import functools
import importlib
import json
import random
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from folders import SAMPLES
from proof_tools import assert_keeps_its_promise, at_random, value

import bulo_cgt as bc
from bulo_cgt.api.proving import check_certificate as check
from bulo_cgt.bulquack_game import checker as bulquack_checker
from bulo_cgt.bulquack_game import deciding
from bulo_cgt.core.budget import Budget
from bulo_cgt.storage.certificate import Certificate, read_certificate, write_certificate
from bulo_cgt.takeaway.checker import verdict
from bulo_cgt.takeaway.checker.claims import Evidence
from bulo_cgt.takeaway.method_list import METHODS
from bulo_cgt.takeaway.rules.definition import game_to_json

PACKAGE = Path(bc.__file__).parent
STORED = {
    "pairing": bc.bulo(3, 4, misere=False).start,
    "bounds": bc.bonus_nim(3, 5).start,
    "split": bc.bulo(5, 4).start,
    "table": bc.bulo(3, 4).start,
    "search": bc.bulo(4, 4).start,
    "search-scoring": bc.bonus_nim(3, 4).start,
    "search-partizan": bc.eatcake(3, 4).start,
    "search-counts": bc.domineering(4, 5).start,
    "search-weights": bc.domineering(4, 6).start,
}
VERSIONS = {"search-counts": 2, "search-weights": 3, "search-wide": 2}


def sample_path(name):
    return SAMPLES / f"proof-{name}-v{VERSIONS.get(name, 1)}.cert"


def sample(name):
    return copy.deepcopy(read_certificate(sample_path(name), 1 << 30))


def assert_rejected(certificate, reason):
    with pytest.raises(bc.CertificateError, match=reason):
        check(certificate, Budget())


def as_custom(certificate, **changes):
    certificate.claim["game"] |= {"recipe": None, **changes}
    return certificate


@pytest.mark.parametrize("name", STORED)
def test_stored_samples_verify_and_play(name):
    proof = bc.verify(sample_path(name))
    assert (proof.position, proof.method, value(proof)) == (STORED[name], name.split("-")[0], bc.evaluate(STORED[name]))
    assert str(proof.game) in str(proof) and proof.position.text in str(proof)
    assert_keeps_its_promise(proof, at_random(0))


def test_saving_twice_gives_the_same_bytes(tmp_path):
    bc.prove(bc.bulo(3, 4).start).save(tmp_path / "first")
    bc.verify(tmp_path / "first").save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    with pytest.raises(OSError, match="cannot write"):
        bc.verify(tmp_path / "first").save(tmp_path / "missing" / "third")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "second"]


def test_saving_replaces_only_a_certificate(tmp_path):
    proof, path = bc.verify(sample_path("search")), tmp_path / "file"
    bc.verify(sample_path("pairing")).save(path)
    proof.save(path)
    assert bc.verify(path).method == "search"
    with zipfile.ZipFile(tmp_path / "archive", "w") as archive:
        archive.writestr("certificate.json", '{"format": "a diploma"}')
    for content in (b"my notes", (tmp_path / "archive").read_bytes()):
        path.write_bytes(content)
        with pytest.raises(OSError, match="is not a certificate"):
            proof.save(path)
        assert path.read_bytes() == content


@pytest.mark.parametrize("name", STORED)
def test_a_changed_claim_is_rejected(name):
    honest = sample(name).claim
    changes = [{"outcome": outcome} for outcome in "PNLRD" if outcome != honest["outcome"]]
    changes += [{"outcome": "P", "moves": {}}] if honest["moves"] else [{"outcome": "N", "moves": {"left": "1"}}]
    changes += [{"margin": (honest["margin"] or 0) + step} for step in (-2, -1, 1, 2)]
    for change in changes:
        certificate = sample(name)
        certificate.claim.update(change)
        assert_rejected(certificate, ".")


@pytest.mark.parametrize("name", [name for name in STORED if name != "search"])
def test_a_changed_move_is_rejected(name):
    position, side = STORED[name], next(iter(sample(name).claim["moves"]))
    good = bc.best_moves(position, player=side)
    for move in [*(int(move) for move in position.moves(player=side) if move not in good), 0b101]:
        certificate = sample(name)
        certificate.claim["moves"][side] = f"{move:x}"
        assert_rejected(certificate, "not legal" if move == 0b101 else "does not show")


@pytest.mark.parametrize("name", STORED)
def test_a_changed_rule_is_rejected(name):
    game = STORED[name].game
    change = {"misere": not game.misere} if game.bonus is None else {"bonus": game.bonus + 2}
    certificate = sample(name)
    certificate.claim["game"] |= change
    assert_rejected(certificate, "claims to be")
    assert_rejected(as_custom(certificate), ".")


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (bc.bulo(3, 4, misere=False), "meets its own image"),
        (bc.Game(bc.Board.rectangle(4, 4).with_diagonals("all"), bc.runs(), misere=False), "meets its own image"),
        (bc.Game(bc.Board.rectangle(4, 4).with_lines(["a2-b1"]), bc.runs(), misere=False), "no legal reply"),
        (bc.eatcake(4, 4), "no legal reply"),
        (bc.bulo(4, 4), "misère"),
    ],
    ids=str,
)
def test_a_half_turn_is_not_always_a_pairing(game, reason):
    full = f"{int(game.start):x}"
    claim = {"game": game_to_json(game), "position": full, "outcome": "P", "margin": None, "moves": {}}
    pairs = [[cell, game.cells - 1 - cell] for cell in range(game.cells // 2)]
    assert_rejected(Certificate("pairing", claim, {"pairings": [{"position": full, "pairs": pairs}]}), reason)


def test_a_counter_that_holds_a_run_together_cannot_be_spared():
    game = bc.bonus_nim(4, 4)
    certificate = bc.prove(game.start, method="bounds").certificate
    certificate.claim["moves"]["left"] = f"{1 << 5:x}"
    assert_rejected(certificate, "does not show that b3 secures")


def test_the_proviso_is_checked():
    """Each option of a 2x2 block has a move to a game equal to 0. Yet in misère play the block is lost and 0 is won."""
    position = bc.bulo(2, 2).start + bc.bulo(1, 2).start
    certificate = bc.prove(position, method="split").certificate
    assert certificate.evidence["halves"][0]["cells"] == [0, 1, 2, 3]
    certificate.arrays["classes"][0b1111] = 0
    assert_rejected(certificate, r"oo\|oo.* is not equal to its class")


def test_the_proviso_is_checked_for_small_components():
    certificate = bc.prove(bc.bulo(4, 6).start, method="search").certificate
    pieces = certificate.arrays["pieces"]
    blocks = np.isin(pieces[:, 0], [0b11000011 << 6 * row + column for row in range(3) for column in range(5)])
    assert blocks.sum() == 15
    pieces[blocks, 1] = 0
    assert_rejected(certificate, r"oo\.{4}\|oo\.{4}.* is not equal to its sum")


def test_each_premise_of_a_split_is_checked():
    def changed(name, edit):
        certificate = sample("split")
        certificate.arrays[name] = edit(certificate.arrays[name])
        return certificate

    def put(index, entry):
        return lambda array: np.where(np.arange(len(array)) == index, entry, array).astype(array.dtype)

    assert_rejected(changed("classes", put(255, 1)), "not equal to its class")
    assert_rejected(changed("classes", put(3, 10**6)), "does not exist")
    assert_rejected(changed("classes", lambda array: array[:-1]), "wrong type or shape")
    assert_rejected(changed("options", put(0, 5)), "earlier classes")
    assert_rejected(changed("starts", put(3, 10**9)), "without options")
    assert_rejected(changed("lost_pairs", lambda array: array[1:]), "no winning reply")
    assert_rejected(changed("lost_pairs", lambda array: array[::-1]), "out of order")
    assert_rejected(changed("lost_pairs", lambda array: np.append(0, array)), "without moves")
    certificate = sample("split")
    certificate.evidence["halves"][1] = certificate.evidence["halves"][0]
    assert_rejected(certificate, "overlap")
    certificate = sample("split")
    assert_rejected(as_custom(certificate, masks=[*certificate.claim["game"]["masks"], "80001"]), "does not show")


def test_each_premise_of_a_search_is_checked():
    def changed(edit, name="search"):
        certificate = sample(name)
        edit(certificate.evidence, certificate.arrays)
        return certificate

    def swap_two_cells(given, _):
        given["symmetries"].append([1, 0, *range(2, 16)])

    assert_rejected(changed(lambda given, _: given["cells"].pop()), "not the position's")
    assert_rejected(changed(lambda given, _: given["links"].pop()), "held together")
    assert_rejected(changed(swap_two_cells), "keep the moves|not a group")
    assert_rejected(changed(lambda given, _: given["symmetries"].pop()), "not a group")
    assert_rejected(changed(lambda given, _: given["atoms"][1].update(cancels=True)), "do not cancel")
    assert_rejected(changed(lambda given, _: given["atoms"][0].update(cancels=True), "search-scoring"), "do not cancel")
    assert_rejected(changed(lambda given, _: given["atoms"][1].update(size=1)), "does not shrink")
    assert_rejected(changed(lambda given, _: given["atoms"][1]["options"].pop()), "not equal to its sum")
    assert_rejected(changed(lambda _, arrays: arrays["pieces"][:, 1].fill(1)), "not equal to its sum")
    assert_rejected(changed(lambda _, arrays: arrays["states"][0].fill(1 << 20)), "outside the position")
    assert_rejected(changed(lambda _, arrays: arrays["replies"][:5].fill(0xFFFF)), "no good enough reply")
    assert_rejected(changed(lambda _, arrays: arrays.update(replies=arrays["replies"][:-1])), "no good enough reply")
    assert_rejected(changed(lambda _, arrays: arrays["ceilings"].fill(-9), "search-scoring"), "no good enough reply")
    assert_rejected(changed(lambda _, arrays: arrays.pop("states")), "missing")


@pytest.mark.parametrize("name", ["search-counts", "search-weights"])
def test_each_premise_of_a_count_of_moves_is_checked(name):
    def changed(**evidence):
        certificate = sample(name)
        certificate.evidence.update(evidence)
        return certificate

    floors, game = sample(name).evidence["floors"], STORED[name].game
    for term in range(len(floors)):
        for side in range(2):
            raised = copy.deepcopy(floors)
            raised[term][side] += 1
            assert_rejected(changed(floors=raised), "less than its floor|a floor must be")
    assert_rejected(changed(floors=floors[:-1]), "malformed")
    assert_rejected(changed(shelters=[]), "no good enough reply|does not show")
    assert_rejected(changed(shelters=[[0, 0]]), "not two disjoint moves")
    assert_rejected(changed(shelters=[[14, len(game.masks)]]), "not two disjoint moves")
    misere = sample("search")
    misere.evidence.update(floors=[], shelters=[])
    assert_rejected(misere, "partizan normal play only")
    for right, reason in (([0b111], "moves of two counters"), ([0b1100], "make the second safe")):
        start = bc.Game.from_masks(4, [0b11, 0b1100], right_masks=right, misere=False).start
        certificate = bc.prove(start, method="search").certificate
        certificate.evidence["shelters"] = [[0, 1]]
        assert_rejected(dataclasses.replace(certificate, version=VERSIONS[name]), reason)


def test_the_wide_sample_verifies_and_plays():
    """Loose counters cancel in pairs, so the 70 of them change nothing."""
    proof = bc.verify(sample_path("search-wide"))
    assert (proof.position.counters, proof.outcome) == (86, bc.evaluate(bc.bulo(4, 4).start))
    assert_keeps_its_promise(proof, at_random(0))
    certificate = sample("search-wide")
    certificate.arrays["states"][:, 1] = 0
    assert_rejected(certificate, "no good enough reply|does not show")


def test_a_certificate_has_the_earliest_version_that_holds_it():
    games = (bc.bulo(3, 3), bc.eatcake(3, 3), bc.domineering(3, 3))
    assert [bc.prove(game.start, method="search").certificate.version for game in games] == [1, 1, 3]


def _mutate(node, chance):
    """Change, drop or repeat one entry somewhere in some JSON data."""
    key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
    entry = node[key]
    if isinstance(entry, dict | list) and entry and chance.random() < 0.85:
        return _mutate(entry, chance)
    near = [entry + 1, entry - 1, not entry] * 3 if isinstance(entry, int) else []
    node[key] = chance.choice([*near, None, "1", "3", "ff", -1, 1 << 70, 1.5, [], {}, [[0, 1]]])
    if chance.random() < 0.2:
        del node[key]
    return None


@pytest.mark.parametrize("name", STORED)
def test_whatever_survives_a_mutation_is_true(name):
    chance, honest, rejected = random.Random(name), sample(name), 0
    for _ in range(120):
        certificate = as_custom(copy.deepcopy(honest))
        claim, arrays = certificate.claim, [array for array in certificate.arrays.values() if array.size]
        choice = chance.randrange(5)
        if choice == 0:
            claim["game"]["masks"].append(f"{chance.randrange(1, int(STORED[name])) & chance.getrandbits(20) or 1:x}")
        elif choice == 1:
            claim["position"] = f"{int(claim['position'], 16) ^ 1 << chance.randrange(12):x}"
        elif choice == 2 and arrays:
            entries = chance.choice(arrays).reshape(-1)
            entries[chance.randrange(len(entries))] ^= 1 << chance.randrange(8 * entries.itemsize - 1)
        else:
            _mutate(claim if choice == 3 else certificate.evidence, chance)
        try:
            proof = check(certificate, Budget())
        except bc.CertificateError:
            rejected += 1
        else:
            assert value(proof) == bc.evaluate(proof.position)
    assert rejected > 60


@pytest.mark.parametrize("name", ["pairing", "split", "search"])
def test_a_file_cut_short_or_damaged_is_rejected(name, tmp_path):
    data, path, honest = sample_path(name).read_bytes(), tmp_path / "proof", str(bc.verify(sample_path(name)))
    for length in [*range(0, len(data), 97), len(data) - 1]:
        path.write_bytes(data[:length])
        with pytest.raises(bc.CertificateError, match="cut short"):
            bc.verify(path)
    for place in range(0, len(data), 23):
        path.write_bytes(data[:place] + bytes([data[place] ^ 0x5A]) + data[place + 1 :])
        try:
            assert str(bc.verify(path)) == honest  # a date, say
        except (bc.CertificateError, MemoryError) as error:
            assert isinstance(error, bc.BuloError)


def rewritten(path, edit, members=(), compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(sample_path("pairing")) as archive:
        document = json.loads(archive.read("certificate.json"))
    with zipfile.ZipFile(path, "w", compression) as archive:
        archive.writestr("certificate.json", json.dumps(document | edit))
        for name, data in members:
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({"version": 4}, "version 4"),
        ({"format": "other"}, "not a certificate"),
        ({"method": "trust"}, "unknown"),
        ({"claim": []}, "malformed"),
        ({"claim": {}}, "malformed"),
        ({"arrays": {"a": {"type": "object", "shape": [1]}}}, "does not hold integers"),
        ({"arrays": {"a": {"type": "int64", "shape": [1 << 40]}}}, "cut short"),
    ],
)
def test_a_malformed_document_is_rejected(edit, reason, tmp_path):
    with pytest.raises(bc.CertificateError, match=reason):
        bc.verify(rewritten(tmp_path / "proof", edit, [("a.bin", bytes(8))]))


def test_a_small_file_cannot_take_much_memory(tmp_path):
    path = tmp_path / "proof"
    write_certificate(dataclasses.replace(sample("pairing"), arrays={"zeros": np.zeros(1 << 26, np.uint8)}), path)
    assert path.stat().st_size < 1 << 20
    tracemalloc.start()
    with pytest.raises(MemoryError, match=r"unpacks to 64.* memory="):
        bc.verify(path, memory="10MiB")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20
    with pytest.raises(MemoryError, match="unpacks to"):
        bc.verify(rewritten(path, {"padding": [[]] * 10**5}), memory="10MiB")
    with pytest.raises(bc.CertificateError, match="unknown compression"):
        bc.verify(rewritten(path, {}, compression=zipfile.ZIP_BZIP2))


def modules(*places):
    """Every module in these files and folders, at any depth."""
    found = set()
    for place in places:
        paths = [PACKAGE / place] if place.endswith(".py") else list((PACKAGE / place).rglob("*.py"))
        assert paths and all(path.exists() for path in paths), place
        found |= {".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in paths}
    return found


def run_time_nodes(node):
    """Lazy imports count; those for the type checker alone do not."""
    typing_only = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if typing_only else ast.iter_child_nodes(node):
        yield child
        yield from run_time_nodes(child)


@functools.cache
def imports_of(module):
    """The modules that it names, and the `__init__` of each of our folders that importing those runs."""
    path = PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
    names = set()
    for node in run_time_nodes(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, module
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
    found = set()
    for name in names:
        words = name.split(".")
        if words[0] != "bulo_cgt":
            found.add(words[0])
            continue
        prefixes = [".".join(words[:length]) for length in range(2, len(words) + 1)]
        ours = EVERY_MODULE & {*prefixes, *(f"{prefix}.__init__" for prefix in prefixes)}
        found |= ours or {"bulo_cgt.__init__"}
    return found


def reached_from(module):
    """All of the package that a module imports, lazily or not, and through other modules."""
    found, waiting = set(), [module]
    while waiting:
        new = (imports_of(waiting.pop()) & EVERY_MODULE) - found
        found |= new
        waiting += new
    return found


EVERY_MODULE = modules(".")
TABLE_CHECKERS = modules(
    "takeaway/checker/graph_entries.py",
    "takeaway/checker/table_entries.py",
    "takeaway/checker/table_sweep.py",
    "bulquack_game/table_checker.py",
)
CHECKERS = modules("takeaway/checker", "bulquack_game/checker.py") | TABLE_CHECKERS
# Only its `Family` joins a family's solvers to its checkers. All the rest of it counts as a solver.
SOLVERS = modules("takeaway", "bulquack_game") - CHECKERS - modules("takeaway/family.py", "bulquack_game/family.py")


@pytest.mark.parametrize("checker", sorted(CHECKERS))
def test_a_checker_shares_only_the_rules_with_the_solvers(checker):
    allowed = modules("takeaway/rules", "bulquack_game/rules", "boards", "errors.py")
    allowed |= modules("core") - modules("core/compiled")
    allowed |= modules(
        *(f"core/compiled/{name}.py" for name in ("jit", "linking", "disk_cache", "guard", "bits", "wide"))
    )
    allowed |= {module for module in EVERY_MODULE if module.endswith("__init__") and module != "bulo_cgt.__init__"}
    if checker in TABLE_CHECKERS:
        allowed |= TABLE_CHECKERS | modules("storage", "answers/table_check.py", "bulquack_game/indexing.py")
    else:
        allowed |= (CHECKERS - TABLE_CHECKERS) | modules("storage/certificate.py", "answers/proof.py")
    assert (imports_of(checker) & EVERY_MODULE) - allowed == set()
    # Positions draw themselves, which no checker asks of them.
    pictures = modules("display", "takeaway/pictures", "bulquack_game/picture.py")
    assert reached_from(checker) - allowed - pictures == set()


def test_nothing_in_a_certificate_can_be_run():
    """verdict.py imports by name, but only the modules of its own list."""
    dynamic = {"pickle", "marshal", "importlib", "pkgutil", "runpy"}
    found = {checker: imports_of(checker) & dynamic for checker in CHECKERS if imports_of(checker) & dynamic}
    assert found == {verdict.__name__: {"importlib"}}
    certificate = bc.prove(STORED["pairing"]).certificate
    with pytest.raises(bc.CertificateError, match="is unknown"):
        check(dataclasses.replace(certificate, method="claims"), Budget())


def test_no_solver_leans_on_a_checker():
    assert "bulo_cgt.bulquack_game.retrograde" in reached_from("bulo_cgt.bulquack_game.table"), "a lazy import counts"
    assert verdict.__name__ in reached_from("bulo_cgt.takeaway.family")
    assert {solver: reached_from(solver) & CHECKERS for solver in SOLVERS if reached_from(solver) & CHECKERS} == {}


def test_every_method_that_certifies_has_a_checker_of_its_name():
    assert {method.name for method in METHODS if method.certifies} == set(verdict.CHECKERS) - {"strips"}
    for method, (module, name) in verdict.CHECKERS.items():
        assert module == {"bounds": "pairing", "table": "search"}.get(method, method)
        assert issubclass(getattr(importlib.import_module(f"{verdict.__package__}.{module}"), name), Evidence)
    assert set(deciding.METHODS) == set(bulquack_checker.CHECKS)
