"""Values that other programs have found. They are only compared with ours, and never stand in for them."""

from typing import NamedTuple


class Published(NamedTuple):
    value: int | str
    source: str


def _rows(source: str, rows: dict[int, str]) -> dict[tuple[int, int], Published]:
    """Each row starts at its square, and has a dot where the source gives no value."""
    return {
        (height, height + offset): Published(int(value) if value.isdigit() else value, source)
        for height, row in rows.items()
        for offset, value in enumerate(row)
        if value != "."
    }


# Three rows: up to 3x10 the tests of the solver MCGS, and up to 3x20 its results page, which credits Lemoine and
# Viennot. The rest: the README of Piotr Beling's impartial-games, which includes the results of Schneider and of
# Lemoine and Viennot.
CRAM = _rows("MCGS", {3: "01141312"}) | _rows("Lemoine and Viennot", {3: "........0123140102"})
CRAM |= _rows("Beling", {4: "020301010304", 5: "02111203", 6: "05010", 7: "131"})

# Nathan Bullock's chart "Updated Game Theoretic Values for Domineering Boards", as sen-ltd/domineering transcribes it.
DOMINEERING = _rows(
    "Bullock",
    {
        1: "PRRRRRRRRRRR",
        2: "NNRLNNRLNNRPNNRRN",
        3: "NRRRRRRRRR",
        4: "NLNLRLRLR",
        5: "PRRRRRRR",
        6: "NLRLNNR",
        7: "NRRRRR",
        8: "NLRL.L......R",
        9: "NR.R.R.R.R.R.RRRRRRRRR",
        10: "N..L",
        11: ".R",
    },
)

NODE_KAYLES = {(3, n): Published(int(value), "OEIS A316632") for n, value in enumerate("2110332223352413", 1)}
