"""Every number and table of the paper, as LaTeX definitions."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import combinations_with_replacement
from pathlib import Path

from statements import full_bulquack, left_wins_from, rectangles

from bulo_cgt.core.resources import format_bytes
from bulo_cgt.core.tabular import latex_text
from bulo_cgt.errors import InputError
from bulo_cgt.results import theorems
from bulo_cgt.results.layout import MARKS, Entries, size_of, unchecked_tables
from bulo_cgt.results.measures import IN_FULL, Entry
from bulo_cgt.results.plans import Plan
from bulo_cgt.results.records import Results
from bulo_cgt.results.sheets import BONUS, LONGEST_SIDE, STORED_MISERE_TABLES, all_sheets
from bulo_cgt.takeaway.rules.catalogue import bulo
from bulo_cgt.takeaway.tables.solving import table_bytes

Size = tuple[int, int]

_CHECKER = Path(__file__).with_name("check_split.py")
_LONGEST_MACRO = 1000  # some values of Eatcake would overflow TeX's buffer
_GAME_NOTATION = {"{": r"\{", "}": r"\}", "^": r"{\uparrow}", "v": r"{\downarrow}", "*": r"{\ast}", "+-": r"{\pm}"}
_GAME_NOTATION |= {"^^": r"{\Uparrow}", "vv": r"{\Downarrow}", "|": r"\,|\,", "||": r"\,\|\,", "-": "{-}"}


def definitions(macros: Mapping[str, str]) -> str:
    return "".join(f"\\define{{{name}}}{{{text}}}\n" for name, text in macros.items())


def macros(results: Results, source: str) -> dict[str, str]:
    entries = results.entries
    found = {
        f"result/{key}/{field}": _field(field, value)
        for key, entry in entries.items()
        for field, value in (entry | entry.get("details", {})).items()
        if field != "details" and len(str(value)) <= _LONGEST_MACRO
    }
    facts = _facts(entries) | {"version": results.library, "source": source}
    found |= {f"fact/{name}": str(fact) for name, fact in facts.items()}
    tables = (_misere, _grundy, _long_grundy, _variants, _certificates, _eatcake, _weights)
    tables += (_cram, _domineering, _node_kayles, _bulquack)
    found |= {f"table/{table.__name__[1:].replace('_', ' ')}": table(entries) for table in tables}
    return found | {"table/cost": _cost()}


def _field(field: str, value: object) -> str:
    if field == "outcome":
        return rf"$\mathcal {value}$"
    return _game(value) if field in ("value", "atomic_weight") and isinstance(value, str) else latex_text(value)


def _game(text: str) -> str:
    spelt = re.sub(r"\+-|\^\^|vv|\|\||[{}^v*|-]", lambda found: _GAME_NOTATION[found[0]], text)
    return "$" + re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", spelt) + "$"


def _size(size: Size) -> str:
    return rf"\by{{{size[0]}}}{{{size[1]}}}"


def _in_words(sizes: Iterable[Size]) -> str:
    *most, last = map(_size, sizes)
    return f"{', '.join(most)} and {last}" if most else last


def _smallest_open(parity: int) -> str:
    """Of the misère rectangles whose sides both have this parity."""
    sizes = [size_of(label) for label, plan in all_sheets()["misere"].rows.items() if plan is None]
    alike = [(m, n) for m, n in sizes if m % 2 == n % 2 == parity]
    return _in_words(sorted(alike, key=lambda size: (size[0] * size[1], size))[:3])


def _unchecked(entries: Entries) -> str:
    count = len(unchecked_tables(entries))
    return f"The record names the {'one' if count == 1 else count} for which this has not been done." if count else ""


def _tabulated_cells(tables: Collection[Size]) -> int:
    """The most cells up to which every rectangle of two or more rows has a table."""
    sides = range(2, max(n for _, n in tables) + 2)
    return min(m * n for m, n in combinations_with_replacement(sides, 2) if (m, n) not in tables) - 1


def _searched(entries: Entries, sheet: str, game: str) -> str:
    """Which results for a game have no certificate."""
    searched = [size for size, entry in rectangles(entries, sheet).items() if entry["known"] == "search"]
    if not searched:
        return f"None of our values of {game} rests on a search alone."
    return f"We have no certificate for {game} on {_in_words(searched)}."


def _facts(entries: Entries) -> dict[str, object]:
    misere, doubles, margins = (rectangles(entries, sheet) for sheet in ("misere", "doubles", "bonus_nim"))
    ways, margin = Counter(entry["known"] for entry in entries.values()), margins[7, 7]["margin"]
    tabulated = [size for size, entry in margins.items() if entry["known"] == "table"]
    tables = [size for size, entry in misere.items() if entry["known"] == "table"]
    cells = _tabulated_cells(tables)
    in_full = sum(entry["checked"] == IN_FULL for entry in entries.values())
    return {
        "tabulated cells": cells,
        "larger tables": _in_words((m, n) for m, n in tables if m * n > cells),
        "misere certificates": sum(entry["known"] == "certificate" for entry in misere.values()),
        "misere decided": len(misere),
        "misere open even": _smallest_open(0),
        "misere open odd": _smallest_open(1),
        **{f"eatcake {m} rows": left_wins_from(rectangles(entries, "eatcake"), m) for m in range(2, 6)},
        **{
            f"{sheet.replace('_', ' ')} published": sum(
                "published" in entry for entry in rectangles(entries, sheet).values()
            )
            for sheet in ("cram", "domineering", "node_kayles")
        },
        "domineering decided": len(rectangles(entries, "domineering")),
        "grundy searched": _searched(entries, "grundy", "Bulo"),
        "domineering searched": _searched(entries, "domineering", "Domineering"),
        "cram searched": _searched(entries, "cram", "Cram"),
        "node kayles searched": _searched(entries, "node_kayles", "Node Kayles"),
        "node kayles longest": max(n for _, n in rectangles(entries, "node_kayles")),
        "checker lines": len(_CHECKER.read_text(encoding="utf-8").splitlines()),
        "checked in full": in_full,
        "recurrence tables": in_full + len(unchecked_tables(entries)),
        "not checked in full": _unchecked(entries),
        "longest side": LONGEST_SIDE,
        "doubles": len(doubles),
        "failing doubles": _in_words(size for size, entry in doubles.items() if entry["outcome"] == "N"),
        "bonus winner": (7 * 7 + BONUS + margin) // 2,
        "bonus loser": (7 * 7 + BONUS - margin) // 2,
        "bonus tables": sum(theorems.bonus_nim_margin(*size, BONUS) is not None for size in tabulated),
        "eatcake 4x4 characters": f"{len(entries['eatcake_values/4x4']['value']):,}",
        "bulquack readings": len(full_bulquack(entries)),
        "computed": len(entries),
        "ways": ", ".join(f"{number} by {way}" for way, number in ways.most_common()),
    }


def _tabular(alignment: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    top, *body = (" & ".join(row) + r" \\" for row in (head, *rows))
    return "\n".join(
        [rf"\begin{{tabular}}{{{alignment}}}\toprule", top, r"\midrule", *body, r"\bottomrule\end{tabular}"]
    )


def _cells(entry: Entry, *fields: str) -> list[str]:
    return [_field(field, entry.get(field)) for field in fields]


def _outcome(entry: Entry | None, field: str = "outcome") -> str:
    """With the mark of how it is known, and in bold if it agrees with a published value."""
    if not entry:
        return "?"
    text, mark = _field(field, entry[field]), MARKS.get(entry["known"])
    return (rf"{{\bfseries\boldmath {text}}}" if "published" in entry else text) + (
        rf"\rlap{{\textsuperscript{{{mark}}}}}" if mark else ""
    )


def _grid(sizes: Iterable[Size], cell: Callable[[Size], str]) -> str:
    heights, widths = (range(1, max(sides) + 1) for sides in zip(*sizes, strict=True))
    rows = [[str(m), *(cell((m, n)) if m <= n else "" for n in widths)] for m in heights]
    return _tabular("r" + "c" * len(widths), [r"$m\backslash n$", *map(str, widths)], rows)


def _misere(entries: Entries) -> str:
    rows = []
    for size, entry in rectangles(entries, "misere").items():
        if entry["known"] == "table" and size[0] > 1:
            moves = entry["openings"].replace(" ", ", ").replace("-", "\\nobreakdash-")
            note = moves or rf"\emph{{half turn fails: {entry['half_turn_fails']}}}"
            rows.append([_size(size), *_cells(entry, "outcome", "p_positions", "winning_openings"), note])
    head = ["board", "", r"$\PP$-positions", r"\multicolumn{2}{l}{winning openings}"]
    return _tabular(r"lcrr>{\raggedright\arraybackslash}p{93mm}", head, rows)


def _both_conventions(entries: Entries, label: str, sizes: Sequence[Size]) -> list[list[str]]:
    """A row of Grundy values, and below it the misère ones. A transposed board is left blank."""
    normal, misere = rectangles(entries, "grundy"), rectangles(entries, "misere_grundy")
    upper, lower = [label, "normal"], ["", r"mis\`ere"]
    for size in sizes:
        equal = size in misere and misere[size]["value"] == normal[size]["value"]
        shown = size[0] <= size[1]
        upper.append(_outcome(normal.get(size), "value") if shown else "")
        lower.append("$=$" if equal else _outcome(misere.get(size), "value") if shown else "")
    return [upper, lower]


def _grundy(entries: Entries) -> str:
    tallest = max(m for (m, _), entry in rectangles(entries, "grundy").items() if entry["known"] != "theorem")
    widths, rows = range(1, LONGEST_SIDE + 1), []
    for m in range(1, tallest + 1):
        rows += _both_conventions(entries, r"\addlinespace[3pt]" * (m > 1) + str(m), [(m, n) for n in widths])
    return _tabular("rl" + "c" * len(widths), ["$m$", r"\hfill$n$", *map(str, widths)], rows)


def _long_grundy(entries: Entries) -> str:
    sizes = [(m, n) for m, n in rectangles(entries, "grundy") if m == 2 and n > LONGEST_SIDE]
    head = ["$m$", r"\hfill$n$", *(str(n) for _, n in sizes)]
    return _tabular("rl" + "c" * len(sizes), head, _both_conventions(entries, "2", sizes))


def _cram(entries: Entries) -> str:
    values = rectangles(entries, "cram")
    found = [size for size, entry in values.items() if entry["known"] != "theorem"]
    return _grid(found, lambda size: _outcome(values[size], "value") if size in values else "")


def _domineering(entries: Entries) -> str:
    outcomes = rectangles(entries, "domineering")
    return _grid(outcomes, lambda size: _outcome(outcomes[size]) if size in outcomes else "")


def _node_kayles(entries: Entries) -> str:
    values = rectangles(entries, "node_kayles")
    head, row = ["$n$", *(str(n) for _, n in values)], ["value", *(_outcome(e, "value") for e in values.values())]
    return _tabular("l" + "c" * len(values), head, [row])


def _variants(entries: Entries) -> str:
    rows = []
    for label in all_sheets()["variants"].rows:
        normal, misere = entries.get(f"normal_variants/{label}"), entries.get(f"variants/{label}")
        name = re.sub(r"\d+x\d+", lambda found: _size(size_of(found[0])), label)
        rows.append(
            [name, _outcome(normal), _outcome(misere), *_cells(misere or {}, "p_positions", "winning_openings")]
        )
    return _tabular("lccrr", ["game", "normal", r"mis\`ere", r"$\PP$-positions", "openings"], rows)


def _certificates(entries: Entries) -> str:
    rows = [
        [_size(size), *_cells(entry | entry["details"], "outcome", "move", "classes", "lost_pairs")]
        for size, entry in rectangles(entries, "misere").items()
        if "classes" in entry.get("details", {})
    ]
    return _tabular("lclrr", ["board", "", "opening", "classes", r"$|\Lambda|$"], rows)


def _eatcake(entries: Entries) -> str:
    outcomes = rectangles(entries, "eatcake")
    return _grid(outcomes, lambda size: _outcome(outcomes[size]) if size in outcomes else "")


def _weights(entries: Entries) -> str:
    values = rectangles(entries, "eatcake_values")
    heights, widths = (range(1, max(sides) + 1) for sides in zip(*values, strict=True))
    rows = [
        [str(n), *(_game(values[m, n]["atomic_weight"]) if (m, n) in values else "" for m in heights)] for n in widths
    ]
    return _tabular("r" + "c" * len(heights), ["$n$", *(f"$m={m}$" for m in heights)], rows)


def _bulquack(entries: Entries) -> str:
    rows = []
    for label in all_sheets()["bulquack"].rows:
        if "," not in label:  # the other readings of the rules are in the theorem
            entry = entries.get(f"bulquack/{label}", {})
            start = _outcome(entry) + (f" in {entry['plies']} plies" if entry.get("plies") else "")
            rows.append([*label.split("/"), start, *_cells(entry, "n_positions", "p_positions", "d_positions")])
    head = ["columns", "depth", "pieces", "kills", "start", r"$\NN$", r"$\PP$", r"$\DD$"]
    return _tabular("cccclrrr", head, rows)


def _cost() -> str:
    """From the plans, as `bulo reproduce --dry-run` estimates it."""
    plans = [plan for sheet in all_sheets().values() for plan in sheet.rows.values() if plan]
    misere = all_sheets()["misere"].rows
    disk = max(table_bytes(bulo(*size), "outcome") for size in STORED_MISERE_TABLES)

    def row(what: str, plans: Sequence[Plan], disk: int = 0) -> list[str]:
        seconds, memory = sum(plan.seconds for plan in plans), max(plan.memory for plan in plans)
        time = f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
        return [what, str(len(plans)), time, format_bytes(memory), format_bytes(disk) if disk else "none"]

    rows = [
        row(r"the table of mis\`ere \by66", [misere["6x6"]]),
        row(r"the certificate of mis\`ere \by77", [misere["7x7"]]),
        row(r"\texttt{bulo reproduce}", [plan for plan in plans if not plan.large]),
        row(r"\texttt{bulo reproduce -{}-full}", plans, disk),
    ]
    return _tabular("lrrrr", ["", "entries", "time", "memory", "disk"], rows)


def timings(path: Path) -> dict[str, str]:
    try:
        results = json.loads(path.read_text(encoding="utf-8"))
        solver, draw = results["suites"]["solver"], results["suites"]["bulquack"]["rows"]["draw_default"]
        rows = [_times(row) for row in solver["rows"].values() if "table" not in row]
        machine = solver["machine"]
    except (KeyError, ValueError) as error:
        raise InputError(f"{path} lacks {error}. Run `make benchmark`, on a machine with a C compiler") from None
    head = ["board", "threads", "with symmetry", "without", "baseline"]
    processor = re.sub(r"\((R|TM)\)", "", machine["cpu"])
    return {
        "table/times": _tabular("lrrrr", head, rows),
        "measured/machine": latex_text(f"{machine['cores']} cores ({processor})"),
        "measured/bulquack seconds": f"{_rounded(draw['seconds'])}~s",
        "measured/bulquack bytes": format_bytes(draw["certificate_bytes"]).replace(" ", "~"),
    }


def _times(row: Entry) -> list[str]:
    label = re.sub(r"\d+x\d+", lambda found: _size(size_of(found[0])), row["label"])
    times = (row["seconds"], row.get("without_symmetry_seconds"), row["baseline_seconds"])
    return [label, str(row["threads"]), *("" if time is None else _rounded(time) for time in times)]


def _rounded(seconds: float) -> str:
    return f"{seconds:.0f}" if seconds >= 9.95 else f"{seconds:#.2g}"
