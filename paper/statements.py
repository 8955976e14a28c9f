"""What the paper says in words about the results. A build stops if any of it has ceased to be true."""

from itertools import combinations_with_replacement

from bulo_cgt.results import theorems
from bulo_cgt.results.layout import Entries, size_of
from bulo_cgt.results.measures import Entry
from bulo_cgt.results.sheets import BONUS, LONGEST_SIDE


def rectangles(entries: Entries, sheet: str) -> dict[tuple[int, int], Entry]:
    found = {size_of(key.split("/")[1]): entry for key, entry in entries.items() if key.startswith(f"{sheet}/")}
    return dict(sorted(found.items()))


def full_bulquack(entries: Entries) -> list[Entry]:
    return [entry for key, entry in entries.items() if key.startswith("bulquack/5/4/10/5")]


def left_wins_from(eatcake: dict[tuple[int, int], Entry], rows: int) -> int:
    """The least length from which every board of so many rows can be cut into boards that are L."""
    lengths = [length for (height, length), entry in eatcake.items() if height == rows and entry["outcome"] == "L"]
    sums = {0}
    for length in range(1, 2 * max(lengths) ** 2):  # past the largest gap, if there is a largest
        if any(length - part in sums for part in lengths):
            sums.add(length)
    return max(set(range(max(sums))) - sums) + 1


def contradicted(entries: Entries) -> list[str]:
    misere, normal, eatcake, margins = (rectangles(entries, s) for s in ("misere", "normal", "eatcake", "bonus_nim"))
    hexagon, kayles = entries["variants/Tac Tex, side 4"], rectangles(entries, "node_kayles")
    listed = combinations_with_replacement(range(1, LONGEST_SIDE + 1), 2)
    holds = {
        "the theorem on normal play": all(e["outcome"] == theorems.normal_outcome(*s).name for s, e in normal.items()),
        "the theorem on Bonus Nim": all(
            theorems.bonus_nim_margin(*size, BONUS) in (None, entry["margin"]) for size, entry in margins.items()
        ),
        "the conjecture on misère Bulo, and with it the outcomes in the abstract": all(
            (entry["outcome"] == theorems.normal_outcome(*size).name) == (size != (1, 1))
            for size, entry in misere.items()
        ),
        "a middle line wins 7x7": misere[7, 7]["details"]["move"] in ("a4-g4", "d1-d7"),
        "the middle column wins 6x9": misere[6, 9]["details"]["move"] == "e1-e6",
        "the middle column wins 4x13": misere[4, 13]["details"]["move"] == "g1-g4",
        "two copies of 2x7 are N": entries["doubles/2x7"]["outcome"] == "N",
        "the boards that follow from tables": all(
            misere[size]["known"] == "table" for size in ((4, 8), (4, 10), (6, 6))
        ),
        "2x20 is P": misere[2, 20]["outcome"] == "P",
        "a long diagonal wins Tac Tex of side 4": "a1-d7" in hexagon["openings"].split(),
        "Tac Tex of sides 5 and 6 is open": not {f"variants/Tac Tex, side {side}" for side in (5, 6)} & set(entries),
        "the half-turn reply fails on the images of one opening": misere[4, 4]["half_turn_fails"] == 8,
        "the middle row wins Eatcake 7x7, by cuts": eatcake[7, 7]["details"] == {"method": "cuts", "move": "a4-g4"},
        "the conjecture on Eatcake": all(entry["outcome"] in "LN" for entry in eatcake.values()),
        "no short board of Eatcake is open": all(size in eatcake for size in listed),
        "Eatcake 5x11 is N, and 11x11 falls to the middle row": eatcake[5, 11]["outcome"] == "N"
        and eatcake[11, 11]["details"]["move"] == "a6-k6",
        "the published values": not any(entry.get("published", "").startswith("NO") for entry in entries.values()),
        "Node Kayles has every grid of three rows up to its longest": list(kayles)
        == [(3, n + 1) for n in range(len(kayles))],
        "the published counts for 3x3": (misere[3, 3]["p_positions"], normal[3, 3]["p_positions"]) == (89, 88),
        "Bulquack of depth 3 is open": "bulquack/5/3/10/5" not in entries,
        "Bulquack is a draw": all(entry["outcome"] == "D" for entry in full_bulquack(entries)),
    }
    return [statement for statement, true in holds.items() if not true]
