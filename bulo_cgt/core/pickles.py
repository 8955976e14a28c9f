"""Keeps pickles loading while classes move and change their names.

A pickle normally names each class by its module. Ours name a class through `bulo_cgt._unpickle` and its bare name,
which the tables below turn into today's class. Each kind of change takes one line:

    a new class that pickles hold     decorate it with `@pickled`; unless it is public, list it in `HOMES`
    a class moves                     change its line in `HOMES`; a public class needs nothing
    a class has a new name            add the old name to `RENAMED_CLASSES`
    an attribute has a new name       add the old name to `RENAMED_ATTRIBUTES`

A dataclass with slots and a named tuple are pickled by position: rename their fields freely, but keep their order.
Any deeper change needs a `__setstate__` that reads the old state.
"""

import importlib
import sys
from collections.abc import Sequence
from enum import Enum
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any, SupportsIndex, TypeVar, cast

Class = TypeVar("Class", bound=type)

# The module of each internal name that unpickling needs. Public names are found in `bulo_cgt` itself.
HOMES = {
    "BitPermutation": "bulo_cgt.takeaway.tables.indexing",
    "BulquackProof": "bulo_cgt.bulquack_game.checker",
    "Certificate": "bulo_cgt.storage.certificate",
    "DamageError": "bulo_cgt.storage.arrays",
    "Discs": "bulo_cgt.display.scene",
    "Fact": "bulo_cgt.core.arguments",
    "Figure": "bulo_cgt.core.arguments",
    "Graph": "bulo_cgt.boards.graphs",
    "GraphBoard": "bulo_cgt.takeaway.rules.graph_board",
    "Group": "bulo_cgt.bulquack_game.indexing",
    "Image": "bulo_cgt.display.scene",
    "Item": "bulo_cgt.core.arguments",
    "Label": "bulo_cgt.display.scene",
    "Layout": "bulo_cgt.storage.arrays",
    "Line": "bulo_cgt.boards.lattice",
    "Monoid": "bulo_cgt.theory.misere.quotient_search",
    "Negative": "bulo_cgt.theory.summands",
    "NoRoomError": "bulo_cgt.storage.resuming",
    "Planes": "bulo_cgt.takeaway.tables.entries",
    "Problem": "bulo_cgt.takeaway.tables.problem",
    "Recipe": "bulo_cgt.takeaway.rules.game",
    "Reply": "bulo_cgt.core.arguments",
    "Scene": "bulo_cgt.display.scene",
    "Side": "bulo_cgt.bulquack_game.rules.halves",
    "SideIndex": "bulo_cgt.bulquack_game.indexing",
    "Step": "bulo_cgt.core.arguments",
    "Store": "bulo_cgt.storage.store",
    "StoredArray": "bulo_cgt.storage.arrays",
    "StoredEntries": "bulo_cgt.takeaway.tables.entries",
    "StoredPlies": "bulo_cgt.bulquack_game.table",
    "Strokes": "bulo_cgt.display.scene",
    "SumMove": "bulo_cgt.custom.rules",
    "SymmetryGroup": "bulo_cgt.core.symmetry",
    "TakeAwayProof": "bulo_cgt.takeaway.checker.claims",
    "Tiles": "bulo_cgt.display.scene",
    "WrongTableError": "bulo_cgt.answers.table_check",
    "_Generators": "bulo_cgt.theory.misere.quotients",
    "_Runs": "bulo_cgt.takeaway.rules.move_sets",
    "_Shapes": "bulo_cgt.takeaway.rules.move_sets",
    "check_certificate": "bulo_cgt.api.proving",
}

# A name that pickles hold, and today's name. An old name can never be given to another pickled class.
RENAMED_CLASSES = {
    "_Plies": "StoredPlies",
}

# For a class or a base class, under today's name: an attribute's name in pickles, and today's. None drops the
# attribute, which suits a cache. For example, "Game": {"_hash": "hash_value", "_moves": None}.
RENAMED_ATTRIBUTES: dict[str, dict[str, str | None]] = {
    "BulquackTable": {"_entries": "entries", "_index": "side_index"},
    "Table": {"_entries": "entries"},
    "Board": {
        "_coordinates": "coordinates",
        "_wraps": "wraps",
        "_on_intersections": "on_intersections",
        "_parts": "summands",
        "_lines_through": "lines_through",
        "_numbers": "cell_numbers",
        "_source": "source",
    },
    "Game": {
        "_free_cells": "free_cells",
        "_recipe": "recipe",
        "_parts": "summands",
        "_negative_of": "negative_of",
        "_group": "symmetry_group",
    },
}


def named(name: str) -> Any:
    """What a name in a pickle stands for today."""
    name = RENAMED_CLASSES.get(name, name)
    if name in HOMES:
        return vars(importlib.import_module(HOMES[name]))[name]
    package = sys.modules["bulo_cgt"]
    if name in package.__all__:
        return getattr(package, name)
    raise AttributeError(f"this release of bulo_cgt has no class {name!r} to unpickle: upgrade it")


def _unpickle(name: str, *arguments: object) -> object:
    """The constructor that pickles name. It is exported from the package, so that this module may move too."""
    cls = named(name)
    return cls(*arguments) if issubclass(cls, Exception) else cls.__new__(cls, *arguments)


_unpickle.__module__ = "bulo_cgt"


def pickled(cls: Class) -> Class:
    """Decorates each class that pickles hold."""

    def reduce(self: Any, protocol: SupportsIndex) -> Any:
        if type(self) is not cls:  # a subclass of the user's, which their own module holds
            return object.__reduce_ex__(self, 2)
        if isinstance(self, Enum):
            return _unpickle, (cls.__name__, self.value)
        # The usual recipe is (a constructor, (the class, *arguments), *state). Only the first two are replaced.
        usual = cast("tuple[Any, ...]", object.__reduce_ex__(self, 2))
        arguments = usual[1][1:]
        state = usual[2:]
        return _unpickle, (cls.__name__, *arguments), *state

    def reduce_error(self: Exception) -> Any:
        if type(self) is not cls:
            return Exception.__reduce__(self)
        return _unpickle, (cls.__name__, *self.args), vars(self)

    if issubclass(cls, Exception):  # once Dask is loaded, an error's `__reduce_ex__` is never called
        cls.__reduce__ = reduce_error  # type: ignore[assignment]
    else:
        cls.__reduce_ex__ = reduce  # type: ignore[method-assign]
    renamed = {old: new for base in cls.__mro__ for old, new in RENAMED_ATTRIBUTES.get(base.__name__, {}).items()}
    if renamed:
        _rename_on_loading(cls, renamed)
    return cls


def _rename_on_loading(cls: Any, renamed: dict[str, str | None]) -> None:
    """Give a class a `__setstate__` that first turns old names of attributes into today's."""
    own_setstate = getattr(cls, "__setstate__", None)

    def setstate(self: object, state: dict[str, object]) -> None:
        current = {}
        for old, value in state.items():
            new = renamed.get(old, old)
            if new is not None:
                current[new] = value
        if own_setstate is None:
            vars(self).update(current)
        else:
            own_setstate(self, current)

    cls.__setstate__ = setstate


# The rest serves pickles that name modules, as those of the first two releases do. These lists describe those
# releases, so they stay as they are when a module moves.

_RELEASED_MODULES = {
    "api": "drawing evaluating gallery graphing match playing proving solving storing surveying theory_verbs",
    "boards": "board",
    "bulquack": "rules.game rules.match rules.position search.opponent tables.table",
    "core": "budget outcome",
    "custom": "heaps table",
    "display": "charts distribution gallery graph_plot graphs openings outcome_map pictures scene survey_table "
    "thermograph_plot",
    "loopy": "indexing opponent table",
    "proofs": "certificate proof checker.claims checker.halves checker.lemmas checker.strategies "
    "checker.strategy_kernels",
    "rules": "board bulquack_game bulquack_halves bulquack_match bulquack_position catalogue game lattice match "
    "move_sets outcome position symmetry",
    "storage": "arrays certificate claiming proof table_check",
    "tables": "planes problem stored.arrays stored.bulquack_store stored.checking stored.claiming stored.cluster "
    "stored.entries stored.layout stored.store survey_table table",
    "takeaway": "forms.genus_table pictures.charts rules.catalogue rules.game rules.move_sets rules.position "
    "tables.table",
    "takeaway.proofs.checker": "claims classes halves heaps lemmas lost_pairs quotient reduction strategies "
    "strategy_counts strategy_kernels sums",
    "theory": "genera genus_table heap_games.sequences heaps misere.genera misere.misere_values misere.quotients "
    "misere_values monoids partizan.thermographs partizan.values quotients store summands sums thermographs values "
    "verbs workspace",
}
_NAMED_MODULES = {f"bulo_cgt.{folder}.{end}" for folder, ends in _RELEASED_MODULES.items() for end in ends.split()}
_THEIR_FOLDERS = {name.rsplit(".", depth)[0] for name in _NAMED_MODULES for depth in range(1, name.count("."))}

# Those releases pickled a proof together with its checker. Only the certificate is read now.
_CHECKER_CLASSES = (
    "Budget Classes Counts Halves Heaps Lemmas LostPairs Quotient Reduction Rules Strategy Sums _Pairing _Strategy"
)


class _Discarded:
    """Stands for any part of an old checker, and keeps nothing of it."""

    def __new__(cls, *fields: object) -> "_Discarded":
        return super().__new__(cls)

    def __setstate__(self, state: object) -> None:
        pass


def _complete(module: ModuleType) -> None:
    """Let a module answer for the names that it has lost."""

    def find(name: str) -> Any:
        if name in _CHECKER_CLASSES.split():
            return _Discarded
        if name in HOMES or name in RENAMED_CLASSES or name in sys.modules["bulo_cgt"].__all__:
            return named(name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    if module.__name__ in _NAMED_MODULES:
        vars(module).setdefault("__getattr__", find)
    if module.__name__ in _THEIR_FOLDERS:
        vars(module).setdefault("__path__", [])  # the folder may have become one file


class _SurvivingModule(SourceFileLoader):
    """Loads a module that old pickles name and that still exists, though some of its classes may have left it."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _complete(module)


class _ReleasedModules:
    """Imports the modules that old pickles name: as usual where they survive, and as empty ones where they are gone."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _NAMED_MODULES and name not in _THEIR_FOLDERS:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:  # no origin: a folder that holds only leftovers, such as __pycache__
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SurvivingModule(name, spec.origin)
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _complete(module)
        # Python has bound the former folder bulquack/ in the package, where it would hide the function.
        if module.__name__.startswith("bulo_cgt.bulquack."):
            vars(sys.modules["bulo_cgt"]).pop("bulquack", None)


sys.meta_path.insert(0, _ReleasedModules())
