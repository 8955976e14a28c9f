"""The searches of a game tree that always ends. Each keeps what it has learnt when it is stopped."""

from collections.abc import Iterator, Sequence
from typing import cast

from bulo_cgt.core.outcome import Player
from bulo_cgt.custom.rules import OwnRules, mover_wins
from bulo_cgt.errors import Undecided
from bulo_cgt.theory.components import Component, components_of, fold, moves_of
from bulo_cgt.theory.partizan.forms import Form, at_most, simple
from bulo_cgt.theory.summands import (
    ImpartialPosition,
    OwnPosition,
    Term,
    check_summands,
    endless_play,
    is_own_option,
    iterated,
)
from bulo_cgt.theory.workspace import OPTIONS_A_CHECK, bottom_up, check_limits

_WON, _LOST, _UNKNOWN, _OPEN = range(4)  # for the player to move. An open position is on the path from the root


class PlainSearch:
    """For a user's game that stays one component. It does the work of a cached recursion, and little more.

    Options are taken one at a time, so those after a winning move are never made. Each is looked up before it is
    checked, since one that is known has been checked already.
    """

    def __init__(self, rules: OwnRules) -> None:
        self._partizan, self._misere = rules.partizan, rules.misere
        self.has_split = False  # it has met an option that the theory of sums may suit better
        # For each side to move, each position's place in `_states`. The last place is spare, for the next new
        # position, so that one look-up can both find a position and enter it.
        self._places: tuple[dict[Term, int], dict[Term, int]] = {}, {}
        self._states = [_UNKNOWN]
        self._methods: dict[type, tuple[str, str]] = {}  # that list each side's options

    def is_known_lost(self, position: Term, mover: Player) -> bool:
        place = self._places[_side_number(mover, partizan=self._partizan)].get(position, -1)
        return self._states[place] == _LOST

    def is_known(self, position: Term, mover: Player) -> bool:
        place = self._places[_side_number(mover, partizan=self._partizan)].get(position, -1)
        return self._states[place] in (_WON, _LOST)

    def wins(self, root: OwnPosition, mover: Player) -> bool:
        """Raises `Undecided` at an option that is a sum, a heap or a board."""
        places, states = self._places, self._states
        side, swap = _side_number(mover, partizan=self._partizan), int(self._partizan)
        without_moves = _WON if self._misere else _LOST
        here = places[side].setdefault(root, len(states) - 1)
        if here == len(states) - 1:
            states.append(_UNKNOWN)
        if states[here] != _UNKNOWN:
            return states[here] == _WON

        stack: list[tuple[OwnPosition, int, Iterator[Term]]] = []
        position, options, result = root, self._options(root, side), without_moves
        option: Term = 0
        spare, until_check = len(states) - 1, OPTIONS_A_CHECK
        states[here] = _OPEN
        try:
            while True:
                # 1. Pass over the options that the opponent is known to win.
                place_of = places[side ^ swap].setdefault
                for option in options:
                    place = place_of(option, spare)
                    state = states[place]
                    if state != _WON:
                        break
                    result = _LOST
                    until_check -= 1
                    if not until_check:
                        until_check = OPTIONS_A_CHECK
                        check_limits()
                else:
                    state = _WON

                # 2. Go down to an unknown option. A value, or an empty sum, is decided at once.
                if state == _UNKNOWN:
                    if place == spare:
                        states.append(_UNKNOWN)
                        spare += 1
                    check_limits()
                    if is_own_option(position, option):
                        stack.append((position, here, options))
                        position, here, side = cast(OwnPosition, option), place, side ^ swap
                        states[here] = _OPEN
                        options, result = self._options(position, side), without_moves
                        continue
                    state = states[place] = self._state_of_other(option, side ^ swap)
                    if state == _WON:
                        result = _LOST
                        continue
                if state == _OPEN:
                    raise endless_play(option)

                # 3. Go back up. A lost position wins for the one above it, so that is decided too.
                states[here] = result = _WON if state == _LOST else result
                if stack and result == _LOST:
                    position, here, options = stack.pop()
                    side ^= swap
                    states[here] = result = _WON
                if not stack:
                    return result == _WON
                position, here, options = stack.pop()
                side, result = side ^ swap, _LOST
        except BaseException as error:
            for opened in (here, *(frame[1] for frame in stack)):
                states[opened] = _UNKNOWN
            if isinstance(error, TypeError):  # perhaps from looking up what cannot be hashed
                check_summands(option)
            raise

    def _options(self, position: OwnPosition, side: int) -> Iterator[Term]:
        if (methods := self._methods.get(type(position))) is None:
            methods = ("options",) * 2 if isinstance(position, ImpartialPosition) else ("left_options", "right_options")
            self._methods[type(position)] = methods
        return iterated(position, methods[side])

    def _state_of_other(self, option: Term, side: int) -> int:
        match components_of(option):
            case []:
                return _WON if self._misere else _LOST
            case [Form() as form]:
                loses = at_most(simple(), form) if side else at_most(form, simple())
                return _LOST if loses else _WON
        self.has_split = True
        raise Undecided("the game has options that are sums, heaps or boards")


_Numbers = tuple[int, ...]  # a sum, as the sorted numbers of its components
_Turn = tuple[_Numbers, int]  # with the side to move: 1 for Right in a partizan game, and otherwise 0
_Tree = tuple[frozenset[_Numbers], ...]  # each side's options


def _side_number(mover: Player, *, partizan: bool) -> int:
    return 1 if partizan and mover is Player.RIGHT else 0


def _replaced(numbers: _Numbers, place: int, option: _Numbers) -> _Numbers:
    """The sum after the component at one place has moved to an option."""
    return tuple(sorted(numbers[:place] + option + numbers[place + 1 :]))


class WinSearch:
    """Searches a whole sum. It stops at the first winning move, so it may need far fewer positions than a form does."""

    def __init__(self, rules: OwnRules) -> None:
        self._partizan, self._misere = rules.partizan, rules.misere
        self._components: list[Component] = []
        self._numbers: dict[Component, int] = {}
        self._moves: dict[int, list[list[_Numbers]]] = {}
        self._won: dict[_Turn, bool] = {}

    def is_known_lost(self, components: list[Component], mover: Player) -> bool:
        return self._won.get((self._numbered(components), _side_number(mover, partizan=self._partizan))) is False

    def wins(self, components: list[Component], mover: Player) -> bool:
        """Depth-first search on an explicit stack, with `_won` as its transposition table."""
        won = self._won
        root = self._numbered(components), _side_number(mover, partizan=self._partizan)
        path = {} if root in won else {root: self._replies(root)}  # a stack, in which a repetition is quickly found
        while path:
            check_limits()
            turn, replies = next(reversed(path.items()))
            results = [won.get(reply) for reply in replies]
            # 1. One lost option wins, whatever the others are. If all are known and none is lost, that decides it too.
            if False in results or None not in results:
                won[turn] = (False in results) if replies else self._misere
                path.popitem()
                continue
            # 2. Otherwise search the first option that is not known.
            reply = replies[results.index(None)]
            if reply in path:
                numbers, _ = reply
                raise endless_play(self._components[numbers[0]])
            path[reply] = self._replies(reply)
        return won[root]

    def _numbered(self, components: Sequence[Component]) -> _Numbers:
        for component in components:
            if self._numbers.setdefault(component, len(self._components)) == len(self._components):
                self._components.append(component)
        return tuple(sorted(map(self._numbers.__getitem__, components)))

    def _replies(self, turn: _Turn) -> list[_Turn]:
        numbers, side = turn
        for number in set(numbers).difference(self._moves):
            self._moves[number] = [list(map(self._numbered, moves)) for moves in moves_of(self._components[number])]
        opponent = 1 - side if self._partizan else side
        which_list = -1 if side else 0  # an impartial component has one list, which serves both sides
        return [
            (_replaced(numbers, place, option), opponent)
            for place, number in enumerate(numbers)
            for option in self._moves[number][which_list]
        ]


class RemotenessSearch:
    """No theory shortens remoteness, so the whole sum is searched, with equal trees merged."""

    def __init__(self, rules: OwnRules) -> None:
        self._partizan, self._misere = rules.partizan, rules.misere
        self._trees: list[_Tree] = []
        self._tree_numbers: dict[_Tree, int] = {}
        self._tree_of: dict[Component, int] = {}
        self._plies: dict[_Turn, int] = {}

    def remoteness(self, components: list[Component], mover: Player) -> int:
        trees = sorted(fold(component, self._number, self._tree_of) for component in components)
        root = tuple(trees), _side_number(mover, partizan=self._partizan)
        return bottom_up(root, self._replies, self._plies_from, self._plies)

    def _number(self, sides: list[list[list[int]]]) -> int:
        tree = tuple(frozenset(tuple(sorted(option)) for option in side) for side in (sides[0], sides[-1]))
        if self._tree_numbers.setdefault(tree, len(self._trees)) == len(self._trees):
            self._trees.append(tree)
        return self._tree_numbers[tree]

    def _replies(self, turn: _Turn) -> list[_Turn]:
        trees, side = turn
        opponent = 1 - side if self._partizan else side
        return [
            (_replaced(trees, place, option), opponent)
            for place, tree in enumerate(trees)
            for option in self._trees[tree][side]
        ]

    def _plies_from(self, turn: _Turn) -> int:
        """The winner hurries, and the loser delays."""
        replies = [self._plies[reply] for reply in self._replies(turn)]
        if not replies:
            return 0
        winning = [plies for plies in replies if not mover_wins(plies, misere=self._misere)]
        return 1 + (min(winning) if winning else max(replies))
