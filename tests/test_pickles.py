"""Pickles of every release load and work, and new ones name no module that could move.

Each `pickles-v*.zip` was written by that release. A member is named after its class, and holds the object of the
same name in `RECIPES`. With "-used" the object had been put to work first, so that its caches were full.
"""

import copy
import dataclasses
import inspect
import io
import json
import pickle
import re
import shutil
import subprocess
import sys
import zipfile

import networkx as nx
import own_games
import pytest
from folders import ROOT, SAMPLES
from proof_tools import assert_keeps_its_promise, at_random

import bulo_cgt as bc
from bulo_cgt.core import pickles


def duel():
    return bc.bulquack(columns=2, depth=2, pieces=4, kills=2)


def played(match, moves=2):
    for _ in range(moves):
        match.play(match.moves()[0])
    return match


RECIPES = {
    "Explanation": lambda: bc.explain(bc.bulo(2, 3).start, "a1"),
    "Board": lambda: bc.Board.rectangle(2, 3).with_diagonals(),
    "Board-hexagon": lambda: bc.Board.hexagon(2),
    "Board-torus": lambda: bc.Board.torus(3, 3),
    "Board-graph": lambda: bc.Board.from_graph(nx.cycle_graph(5)),
    "Board-box": lambda: bc.Board.box(2, 2, 2),
    "Game-graph": lambda: bc.node_kayles(nx.grid_2d_graph(2, 3)),
    "Position-graph": lambda: bc.snort(nx.path_graph("abc")).position({"a": "red"}),
    "Move-graph": lambda: bc.arc_kayles(nx.cycle_graph(4)).start.moves()[0],
    "GraphTable": lambda: bc.solve(bc.col(nx.cycle_graph(4))),
    "MoveSet": lambda: bc.runs(longest=2) | bc.shapes("oo|o."),
    "Game": lambda: bc.bulo(2, 3),
    "Game-partizan": lambda: bc.eatcake(2, 3),
    "Game-scoring": lambda: bc.bonus_nim(2, 4),
    "Game-shapes": lambda: bc.Game(bc.Board.rectangle(2, 3), bc.runs(gaps=True) | bc.shapes("oo|o."), misere=False),
    "Game-masks": lambda: bc.Game.from_masks(4, [1, 3, 6, 12], misere=True),
    "Game-sum": lambda: (bc.cram(2, 3).start + bc.kayles(3).start).game,
    "Position": lambda: bc.bulo(2, 3).position("oo.|ooo"),
    "Position-sum": lambda: bc.cram(2, 3).start + bc.kayles(3).start,
    "Position-negative": lambda: -bc.eatcake(2, 3).start,
    "Move": lambda: bc.bulo(2, 3).start.moves()[-1],
    "Match": lambda: played(bc.Match(bc.bonus_nim(2, 4).start)),
    "Match-partizan": lambda: played(bc.Match(bc.eatcake(2, 3).start, first="right")),
    "Match-heap": lambda: played(bc.Match(bc.octal("0.77").heap(7))),
    "Outcome": lambda: bc.Outcome.N,
    "Player": lambda: bc.Player.RIGHT,
    "BulquackGame": duel,
    "BulquackPosition": lambda: played(bc.BulquackMatch(duel().start)).position,
    "BulquackMove": lambda: duel().start.moves()[0],
    "BulquackMatch": lambda: played(bc.BulquackMatch(duel().start)),
    "OctalGame": lambda: bc.octal("0.07", misere=True),
    "Heap": lambda: bc.octal("0.77").heap(5),
    "PositionSum": lambda: bc.octal("0.07").heap(5) + bc.kayles(4).start + bc.parse_value("*2"),
    "PositionSum-negative": lambda: -own_games.Clobber("xox") + own_games.Clobber("xo"),
    "ImpartialPosition": lambda: own_games.Chomp((3, 2)),
    "PartizanPosition": lambda: own_games.Clobber("xoxo"),
    "Picture": lambda: bc.draw(bc.bulo(2, 3).position("oo.|ooo"), moves=["a1-b1"]),
    "Picture-own": lambda: bc.draw(own_games.Chomp((3, 2))),
    "Picture-plain": lambda: bc.draw(bc.tactex(2).start),
    "Picture-sum": lambda: bc.draw(bc.cram(2, 3).start + bc.kayles(3).start),
    "Picture-bulquack": lambda: bc.draw(duel().start),
    "Value": lambda: bc.parse_value("{3||2*|1*}"),
    "Thermograph": lambda: bc.parse_value("{3||2*|1*}").thermograph,
    "MisereForm": lambda: bc.misere_form(bc.bulo(2, 3).start),
    "Genus": lambda: bc.genus(bc.bulo(2, 3).start),
    "Period": lambda: bc.octal("0.77").period(),
    "MisereQuotient": lambda: bc.misere_quotient(bc.octal("0.123", misere=True).heaps(6)),
    "MisereQuotient-board": lambda: bc.misere_quotient([bc.kayles(4, misere=True).start]),
    "GenusTable": lambda: bc.genus(bc.bulo(2, 2)),
    "ValueTable": lambda: bc.solve(bc.domineering(2, 3), "atomic_weight"),
    "OwnTable": lambda: bc.solve(bc.octal("0.07").heap(6), "grundy"),
    "OwnTable-misere": lambda: bc.solve(own_games.Chomp((3, 2))),
    "OwnTable-partizan": lambda: bc.solve(own_games.Clobber("xoxo")),
    "OwnTable-loopy": lambda: bc.solve(own_games.Token(0), "remoteness"),
    "Table-stored-v1-outcome": lambda: bc.open_table("table-v1-outcome.zarr"),
    "Table-stored-v1-margin": lambda: bc.open_table("table-v1-margin.zarr"),
    "Table-stored-v1-remoteness": lambda: bc.open_table("table-v1-remoteness.zarr"),
    "Table-stored-v2-outcome": lambda: bc.open_table("table-v2-outcome.zarr"),
    "Table-stored-v2-remoteness": lambda: bc.open_table("table-v2-remoteness.zarr"),
    "BulquackTable-stored": lambda: bc.open_table("table-v1-bulquack.zarr"),
    "Table-outcome": lambda: bc.solve(bc.bulo(2, 3)),
    "Table-grundy": lambda: bc.solve(bc.cram(2, 4), "grundy"),
    "Table-remoteness": lambda: bc.solve(bc.bulo(2, 3), "remoteness"),
    "Table-margin": lambda: bc.solve(bc.bonus_nim(2, 4)),
    "Table-partizan": lambda: bc.solve(bc.eatcake(2, 3)),
    "Table-partizan-remoteness": lambda: bc.solve(bc.eatcake(2, 3), "remoteness"),
    # The sample was made to keep one part of each symmetric set, as much larger tables do.
    "Table-folded": lambda: bc.solve(bc.bulo(4, 4)),
    "BulquackTable": lambda: bc.solve(duel()),
    "BulquackTable-remoteness": lambda: bc.solve(duel(), "remoteness"),
    "TableCheck-stored": lambda: bc.verify("table-v1-outcome.zarr", full=True),
    "Survey": lambda: bc.survey(bc.bulo, [(2, 2), (2, 3)]),
    "SurveyGrid": lambda: bc.survey(bc.bonus_nim, ["1x1", "1x3", "2x3"]).grid(),
    "PeriodConjecture": lambda: bc.survey(bc.octal("0.33").heap, range(12), "grundy").conjecture_period(),
    "TableCheck": lambda: bc.verify(bc.solve(bc.bulo(2, 3)), full=True),
    "BulquackAnalysis": lambda: bc.BulquackOpponent(depth=2, seed=1).analyze(duel().start),
    "results-moves": lambda: bc.winning_moves(bc.bulo(2, 3).position("oo.|ooo")),
    "results-options": lambda: bc.winning_moves(bc.octal("0.77").heap(5)),
    "results-game-graph": lambda: bc.game_graph(bc.bulo(2, 2).start),
    "results-strategy-graph": lambda: bc.strategy_graph(bc.bulo(2, 3).position("oo.|ooo")),
}
ATTRIBUTES = json.loads((SAMPLES / "interface-v2.json").read_text())["attributes"]
CERTIFICATES = {re.sub(r"^proof-|-v\d$", "", path.stem): path for path in sorted(SAMPLES.glob("*.cert"))}
PUBLIC_CLASSES = {name: getattr(bc, name) for name in bc.__all__ if inspect.isclass(getattr(bc, name))}


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {f"{path.stem[-2:]}/{name.removesuffix('.pickle')}": archive.read(name) for name in archive.namelist()}


FROZEN = {name: data for path in sorted(SAMPLES.glob("pickles-v*.zip")) for name, data in members(path).items()}


def recipe_of(sample):
    return sample.partition("/")[2].removesuffix("-used")


def class_of(sample):
    return PUBLIC_CLASSES.get(recipe_of(sample).partition("-")[0], object)


OBJECTS = [sample for sample in FROZEN if recipe_of(sample) in RECIPES]
PROOFS = [sample for sample in FROZEN if class_of(sample) is bc.Proof]
ERRORS = [sample for sample in FROZEN if issubclass(class_of(sample), bc.BuloError)]
REFERENCES = [sample for sample in FROZEN if recipe_of(sample) in ("classes", "functions")]


@pytest.fixture(autouse=True)
def beside_the_stored_tables(monkeypatch):
    """The pickle of a stored table holds its path, which in the samples is relative."""
    monkeypatch.chdir(SAMPLES)


def pickled_again(thing, protocol=pickle.DEFAULT_PROTOCOL):
    """Through a new pickle, which may name only the two modules that are promised to stay."""

    class Watching(pickle.Unpickler):
        def find_class(self, module, name):
            assert not module.startswith("bulo_cgt.") or module == "bulo_cgt.errors", f"{name} needs @pickled"
            return super().find_class(module, name)

    return Watching(io.BytesIO(pickle.dumps(thing, protocol))).load()


def mover(start):
    partizan = isinstance(start, bc.PartizanPosition) or getattr(getattr(start, "game", None), "partizan", False)
    return "left" if partizan else None


def table_at_work(table):
    start = table.start if isinstance(table, bc.OwnTable) else table.game.start
    player = mover(start)
    line = table.principal_line(player=player)
    found = [table.lookup(start, player=player), table.counts(player=player), table.best_moves(start, player=player)]
    if not isinstance(table, bc.OwnTable):
        found += [bc.verify(table, full=True).checked]
        found += [(table.to_numpy(player=player) if player else table.to_numpy()).tolist()]
    return found, line


def position_at_work(position):
    player = mover(position)
    after = [position.play(move, player=player) for move in position.moves(player=player)]
    return after, list(map(hash, after)), position.text, bc.draw(position).svg


def at_work(thing):
    """What a user would get out of an object."""
    match thing:
        case bc.Table() | bc.GraphTable() | bc.BulquackTable() | bc.OwnTable():
            return table_at_work(thing)
        case bc.Position() | bc.BulquackPosition():
            return position_at_work(thing)
        case bc.Game():
            return position_at_work(thing.start), len(thing.symmetries), bc.evaluate(thing.start)
        case bc.BulquackGame():
            return position_at_work(thing.start)
        case bc.Board():
            return position_at_work(bc.Game(thing, bc.runs(), misere=True).start), thing.index(thing.names[-1])
        case bc.MoveSet():
            return thing.masks(bc.Board.rectangle(3, 3))
        case bc.Move() | bc.BulquackMove():
            return thing.cells, str(thing)
        case bc.Match() | bc.BulquackMatch():
            before = list(thing.history), thing.player, thing.scores
            thing.undo()
            thing.play(thing.moves()[-1])
            return before, thing.positions, thing.winner
        case bc.OctalGame():
            return bc.evaluate(thing.heap(6))
        case bc.ImpartialPosition() | bc.PartizanPosition() | bc.PositionSum():
            return bc.evaluate(thing)
        case bc.Value():
            return thing + thing, thing.temperature, thing.left_options
        case bc.Thermograph():
            return thing.temperature, thing.at(1)
        case bc.MisereForm():
            return thing + thing, thing.genus
        case bc.Genus():
            return thing.outcome, str(thing)
        case bc.MisereQuotient():
            return thing.presentation, thing.to_numpy().tolist(), thing.product(*thing.elements)
        case bc.ValueTable():
            return thing.kind, thing.counts(), list(thing.positions(thing.values[0]))
        case bc.GenusTable():
            return thing.counts(), list(thing.positions(thing.genera[0]))
        case bc.Explanation():
            return str(thing), thing.facts, thing.replies, thing._repr_html_()
        case bc.Survey():
            found = [(row["outcome"], row["p_positions"]) for row in thing]
            return found, thing.to_csv().count("\n"), thing.kinds, thing.grid().to_latex()
        case bc.SurveyGrid():
            return thing.to_csv(), thing[1, 1], thing.to_pandas().count().tolist()
        case bc.TableCheck():
            return thing.to_json()
        case bc.BulquackAnalysis():
            return duel().start.play(thing.move), thing.depth, thing.line[0] == thing.move
        case bc.Picture():  # its look may change between releases
            return thing.svg.startswith("<svg"), thing.svg.count("<circle"), thing.svg.count("<image")
        case nx.DiGraph():
            return set(thing.nodes), set(thing.edges)
    return thing


def test_every_sample_is_tested():
    assert sorted(OBJECTS + PROOFS + ERRORS + REFERENCES) == sorted(FROZEN)


@pytest.mark.parametrize("sample", OBJECTS)
def test_a_released_object_works_like_a_new_one(sample):
    new, old = RECIPES[recipe_of(sample)](), pickle.loads(FROZEN[sample])
    assert type(old) is type(new)
    assert all(hasattr(old, attribute) for attribute in ATTRIBUTES.get(type(old).__name__, ()))
    if type(new).__eq__ is not object.__eq__:
        assert old == new
        assert type(new).__hash__ is None or hash(old) == hash(new)
    again = pickled_again(old)
    assert at_work(old) == at_work(again) == at_work(new)
    assert repr(old)


@pytest.mark.parametrize("name", RECIPES)
def test_a_new_object_is_pickled_without_its_module(name):
    thing = RECIPES[name]()
    fresh = pickled_again(thing)
    expected = at_work(thing)  # fills the caches, which are pickled too
    used = [pickled_again(thing, protocol) for protocol in (2, pickle.HIGHEST_PROTOCOL)]
    assert at_work(fresh) == expected
    assert at_work(used[0]) == at_work(used[1]) == at_work(thing)


def test_every_public_class_has_a_recipe():
    """So a new class cannot come to be pickled by its module unnoticed."""
    others = {name for name, cls in PUBLIC_CLASSES.items() if issubclass(cls, bc.BuloError | bc.Proof)}
    assert set(PUBLIC_CLASSES) - others - set(RECIPES) - {"Table"} == {"BulquackOpponent"}
    with pytest.raises(TypeError, match="cannot pickle"):
        pickle.dumps(bc.BulquackOpponent())


def test_every_listed_name_is_at_home():
    for name, module in pickles.HOMES.items():
        assert (pickles.named(name).__name__, pickles.named(name).__module__) == (name, module)
    assert not set(pickles.HOMES) & set(bc.__all__)
    assert not set(pickles.RENAMED_CLASSES) & {*pickles.HOMES, *bc.__all__}
    assert all(pickles.named(name) for name in pickles.RENAMED_CLASSES)


def assert_proves_the_same(proof, original, folder):
    assert all(getattr(proof, name) == getattr(original, name) for name in ATTRIBUTES["Proof"])
    assert str(proof) == str(original)
    if isinstance(proof.position, bc.Position):
        assert_keeps_its_promise(proof, at_random(0))
    else:
        position = proof.position.play(proof.position.moves()[0]) if proof.move is None else proof.position
        assert proof.reply(position) == original.reply(position)
    proof.save(folder / "saved.cert")
    assert str(bc.verify(folder / "saved.cert")) == str(original)


@pytest.mark.parametrize("sample", PROOFS)
def test_a_released_proof_plays_and_saves(sample, tmp_path):
    name, proof = recipe_of(sample).removeprefix("Proof-"), pickle.loads(FROZEN[sample])
    assert proof.method == name.partition("-")[0]
    assert_proves_the_same(proof, bc.verify(CERTIFICATES[name]), tmp_path)


@pytest.mark.parametrize("name", CERTIFICATES)
def test_a_proof_by_any_method_is_pickled(name, tmp_path):
    proof = bc.verify(CERTIFICATES[name])
    assert_proves_the_same(pickled_again(proof), proof, tmp_path)


def test_a_pickled_proof_is_checked_again():
    proof = bc.verify(CERTIFICATES["pairing"])
    (certificate,) = proof.__getstate__().values()
    false = dataclasses.replace(certificate, claim={**certificate.claim, "outcome": "P", "moves": {}})
    for wrong, reason in [(false, "does not show"), (dataclasses.replace(certificate, version=99), "version 99")]:
        with pytest.raises(bc.CertificateError, match=reason):
            copy.copy(proof).__setstate__({"_certificate": wrong})


@pytest.mark.parametrize("sample", ERRORS)
def test_a_released_error_keeps_its_message_and_bounds(sample):
    error = pickle.loads(FROZEN[sample])
    for each in (error, pickled_again(error)):
        assert isinstance(each, class_of(sample))
        if isinstance(each, bc.Undecided):
            assert (str(each), each.lower, each.upper) == ("no answer. It is at most 8", -4, 8)
        else:
            assert str(each) == "no answer"


def every_error():
    for name in pickles.HOMES:
        pickles.named(name)  # imports the errors that live outside errors.py
    kinds = [bc.BuloError]
    for kind in kinds:
        kinds += [each for each in kind.__subclasses__() if each.__module__.startswith("bulo_cgt")]
    return [kind("no answer") for kind in kinds] + [bc.OutOfBudget("no time", -4, 8).noting("It is at most 8")]


def test_every_error_is_pickled_without_its_module():
    for error in every_error():
        again = pickled_again(error)
        assert (type(again), str(again), vars(again)) == (type(error), str(error), vars(error))


def test_every_error_is_pickled_under_dask():
    """Dask has tblib pickle each exception, with its cause."""
    pickling_support = pytest.importorskip("tblib.pickling_support")
    for error in every_error():
        error.__cause__ = bc.TooLargeError("no room")
        pickling_support.install(error)
        again = pickled_again(error)
        assert (type(again), str(again), vars(again)) == (type(error), str(error), vars(error))
        assert repr(again.__cause__) == "TooLargeError('no room')"


@pytest.mark.parametrize("sample", REFERENCES)
def test_released_references_to_classes_and_functions_lead_to_todays(sample):
    references = pickle.loads(FROZEN[sample])
    assert len(references) > 20
    assert references == {name: getattr(bc, name) for name in references}


def test_a_renamed_attribute_takes_one_line(monkeypatch):
    monkeypatch.setitem(pickles.RENAMED_ATTRIBUTES, "Base", {"_old": "new", "_cache": None})

    class Base:
        pass

    @pickles.pickled
    class Plain(Base):
        pass

    @pickles.pickled
    class Careful(Base):
        def __setstate__(self, state):
            self.seen = state

    plain, careful = Plain(), Careful()
    for thing in (plain, careful):
        thing.__setstate__({"_old": 1, "_cache": 2, "same": 3})
    assert vars(plain) == careful.seen == {"new": 1, "same": 3}


LOAD_IN_A_NEW_PROCESS = """
import pickle, sys, zipfile
for archive in sys.argv[1:]:
    for name in ("Picture", "Proof-pairing", "Proof-bounds", "Table-stored-v1-margin", "classes", "functions"):
        print(repr(pickle.loads(zipfile.ZipFile(archive).read(name + ".pickle")))[:14])
import bulo_cgt as bc
assert all(callable(getattr(bc, name)) for name in bc.__all__), "an old module's name hides a public one"
print(bc.__file__)
"""


@pytest.mark.parametrize("change", [False, True], ids=["as it is", "after moves"])
def test_released_pickles_load_in_a_new_process(change, tmp_path):
    """The moves rename a shape and a class of a checker, and leave behind a module that has lost its classes."""
    package = shutil.copytree(ROOT / "bulo_cgt", tmp_path / "bulo_cgt", ignore=shutil.ignore_patterns("__pycache__"))
    if change:
        old = pickles.HOMES["Scene"]
        edits = {
            rf"\b{old}\b": f"{old}_moved",
            r"\bDiscs\b(?!\": \"Dots)": "Dots",
            r"\b_?Pairing\b(?! _Strategy)": "Pairs",
        }
        for path in package.rglob("*.py"):
            text = path.read_text("utf-8").replace("RENAMED_CLASSES = {", 'RENAMED_CLASSES = {"Discs": "Dots",')
            for pattern, new in edits.items():
                text = re.sub(pattern, new, text)
            path.write_text(text, "utf-8")
        module = tmp_path.joinpath(*old.split(".")).with_suffix(".py")
        module.rename(module.with_stem(f"{module.stem}_moved"))
        module.write_text("")
    archives = sorted(SAMPLES.glob("pickles-v*.zip"))
    command = [sys.executable, "-X", "utf8", "-c", LOAD_IN_A_NEW_PROCESS, *archives]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.count("<Proof by ") == 2 * len(archives)
    assert str(package) in ran.stdout
