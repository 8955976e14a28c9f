"""Cuts, for partizan normal play.

One player, the *defender*, wants to win moving second. She may decline any of her moves. So if no move of the
*attacker's* crosses a cut, and she wins each side of it moving second, she wins the whole by answering where he played.
More exactly, the value of the whole, with the defender as Left, is at least the sum of the sides. Her moves are called
*defences*, and his *attacks*.

    parts.py     bounds in ups and stars, where a position can be cut, and the parts of a cut
    ups.py       tables of bounds for every position of a small part
    planner.py   the choice of the best cut, and the replies that improve on it
    boxes.py     one name for a component, wherever it lies
    sums.py      a search of sums of components, which cuts end early
    argument.py  a cut, spelt out for a reader
    method.py    decides positions, and writes their certificates
"""
