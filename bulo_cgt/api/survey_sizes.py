"""From the sizes that a user lists to the games that a survey is to decide."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product
from math import prod

import numpy as np

from bulo_cgt.api.families import find_family
from bulo_cgt.core.checks import brief, printable, read_size
from bulo_cgt.core.resources import require_memory, without_frames
from bulo_cgt.errors import InputError, InputTypeError, SizeError, TooLargeError

MOST_ROWS = 1_000_000
_SPARE_MEMORY = 256 << 20  # bytes, for a look after every so many games
_GAMES_A_LOOK = 50

_Arguments = tuple[object, ...]


@dataclass(frozen=True)
class Member:
    """One size of a family, with its game or position, or else the reason that it has none."""

    label: str
    parameters: tuple[int | str, ...]  # each argument, as a whole number or by its name
    subject: object = None
    fault: Exception | None = None


def members_of(family: Callable[..., object], sizes: object) -> list[Member]:
    """Every game is made before any is solved, so that a slip shows at once."""
    if not callable(family):
        raise InputTypeError(f"family must be a function from a size to a game, such as bulo, not {brief(family)}")
    listed = list(islice(_named_arguments(sizes), MOST_ROWS + 1))
    _check_count(len(listed))
    if not listed:
        raise InputError("a survey needs at least one size")
    signature = inspect.signature(family)
    members = []
    for name, arguments in listed:
        members.append(_member(family, signature, name, arguments))
        if len(members) % _GAMES_A_LOOK == 0:
            require_memory(_SPARE_MEMORY, f"making more than {len(members):,} of these games", "Survey fewer at once")
    return members


def _named_arguments(sizes: object) -> Iterator[tuple[str | None, _Arguments]]:
    """The family's arguments for each row, with the row's name if the user gave one."""
    if isinstance(sizes, str | bytes) or not isinstance(sizes, Iterable) or _is_graph(sizes):
        raise InputTypeError(f"sizes must be a list such as [(3, 3), (4, 4)] or range(1, 9), not {brief(sizes)}")
    if isinstance(sizes, Mapping):
        yield from ((str(name), _arguments(size)) for name, size in sizes.items())
        return
    for size in [sizes] if _has_ranges(sizes) else sizes:
        if _has_ranges(size):
            yield from ((None, arguments) for arguments in _combinations(size))
        else:
            yield None, _arguments(size)


def _is_graph(thing: object) -> bool:
    """Without importing NetworkX, which a user who has a graph has done already."""
    return "networkx" in sys.modules and isinstance(thing, sys.modules["networkx"].Graph)


def _has_ranges(size: object) -> bool:
    """In a tuple, NumPy's ranges count too. In a list they are sizes, as the rows of an array are."""
    if isinstance(size, tuple):
        return any(isinstance(item, range | np.ndarray) for item in size)
    return isinstance(size, list) and any(isinstance(item, range) for item in size)


def _combinations(size: Iterable[object]) -> Iterator[_Arguments]:
    """Every choice of one item from each range or list. The last changes fastest."""
    choices = [item if isinstance(item, range | list | np.ndarray) else [item] for item in size]
    _check_count(prod(len(items[: MOST_ROWS + 1]) for items in choices))
    return product(*choices)


def _check_count(rows: int) -> None:
    if rows > MOST_ROWS:
        raise SizeError(f"a survey may have {MOST_ROWS:,} rows, and these sizes give more: split it")


def _arguments(size: object) -> _Arguments:
    if isinstance(size, tuple | list | np.ndarray):
        return tuple(size)
    if isinstance(size, str):
        with suppress(InputError):  # other text is a parameter, such as an octal code
            return read_size(size)
    return (size,)


def _member(family: Callable[..., object], signature: inspect.Signature, name: str | None, given: _Arguments) -> Member:
    arguments = tuple(int(item) if isinstance(item, np.integer) else item for item in given)
    leading = [p.name for p in islice(signature.parameters.values(), 2) if p.kind != p.KEYWORD_ONLY]
    if len(arguments) == 1 and leading == ["rows", "columns"]:
        arguments *= 2
    parameters = tuple(map(_parameter, arguments))
    separator = "x" if all(isinstance(parameter, int) for parameter in parameters) else ", "
    label = separator.join(map(str, parameters))
    if name is not None:
        label, parameters = name, (name,)
    try:
        signature.bind(*arguments)
    except TypeError as error:
        raise InputError(f"the size {brief(label)} does not suit this family: {error}") from None
    try:
        subject = family(*arguments)
    except Exception as error:
        if not _is_refusal(error):
            raise
        return Member(label, parameters, fault=without_frames(error))
    if find_family(subject) is None:
        raise InputTypeError(f"the family must return a game or a position, but gave {brief(subject)}")
    return Member(label, parameters, subject)


def _parameter(argument: object) -> int | str:
    if type(argument) is int:
        return argument
    if _is_graph(argument):
        return printable(getattr(argument, "name", "") or argument)
    return printable(getattr(argument, "__name__", argument))


def _is_refusal(error: Exception) -> bool:
    """Whether a family says that it has no such size. Any other error is a mistake, and would recur in every row."""
    if isinstance(error, TypeError):
        return False
    from_networkx = "networkx" in sys.modules and isinstance(error, sys.modules["networkx"].NetworkXException)
    return from_networkx or isinstance(error, ValueError | TooLargeError)
