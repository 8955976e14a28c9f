"""Puts a run of `bulo reproduce --full` into the record that ships, and rewrites the tables of docs/results.md."""

import textwrap
from collections import Counter
from pathlib import Path

import click

from bulo_cgt.core import tabular
from bulo_cgt.errors import BuloError
from bulo_cgt.results import layout, records
from bulo_cgt.results.measures import IN_FULL, SAMPLED
from bulo_cgt.results.plans import Sheet
from bulo_cgt.results.records import RESULTS
from bulo_cgt.results.sheets import LONGEST_SIDE, all_sheets

PAGE = Path(__file__).resolve().parent.parent / "docs" / "results.md"
MARKER = "<!-- paper/record.py writes the rest of this page from the recorded results. -->\n"


def _grid(sheet: Sheet, entries: layout.Entries) -> str:
    """The main field of each rectangle."""
    field, sides = next(iter(sheet.columns)), range(1, LONGEST_SIDE + 1)

    def cell(label: str) -> str:
        if sheet.rows.get(label) is None:
            return "?" if label in sheet.rows else ""
        entry = entries[sheet.key(label)]
        mark = layout.MARKS.get(entry["known"])
        return f"{entry[field]}{' =' * ('published' in entry)}{f' ({mark})' if mark else ''}"

    rows = [[rows, *(cell(f"{rows}x{columns}") for columns in sides)] for rows in sides]
    while set(rows[-1][1:]) <= {"", "?"}:
        rows.pop()
    longer = [label for label, plan in sheet.rows.items() if plan and layout.size_of(label)[1] > LONGEST_SIDE]
    listed = tabular.markdown_text("; ".join(f"{label}: {cell(label)}" for label in longer))
    rest = textwrap.fill(f"Longer boards: {listed}.", 120)
    return tabular.to_markdown(["rows", *map(str, sides)], rows) + f"\n{rest}\n" * bool(longer)


def _list(sheet: Sheet, entries: layout.Entries, *, without: str = "", keep_open: bool = True) -> str:
    rows = [row for row in layout.listing(sheet, entries) if keep_open or row[-2] != layout.OPEN]
    shown = [i for i, field in enumerate(["label", *sheet.columns, "known", "checked"]) if field not in without.split()]
    head, *body = ([row[i] for i in shown] for row in (layout.headings(sheet), *rows))
    return tabular.to_markdown([str(heading) for heading in head], body)


def page(text: str, entries: layout.Entries) -> str:
    sheets, ways = all_sheets(), Counter(entry["known"] for entry in entries.values())
    sections = {
        "Misère Bulo": _grid(sheets["misere"], entries),
        "Misère Bulo: counts and openings": _list(
            sheets["misere"], entries, without="openings half_turn_fails", keep_open=False
        ),
        "Grundy values of Bulo": _grid(sheets["grundy"], entries),
        "Variants in misère play": _list(sheets["variants"], entries),
        "Eatcake: outcomes": _grid(sheets["eatcake"], entries),
        "Eatcake: atomic weights": _grid(sheets["eatcake_values"], entries),
        "Bonus Nim: the first player's margin": _grid(sheets["bonus_nim"], entries),
        "Grundy values of Cram": _grid(sheets["cram"], entries),
        "Domineering: outcomes": _grid(sheets["domineering"], entries),
        "Grundy values of Node Kayles": _list(sheets["node_kayles"], entries),
        "Bulquack, under our readings of the rules": _list(sheets["bulquack"], entries),
    }
    total = f"The record has {len(entries)} entries: {', '.join(f'{n} by {way}' for way, n in ways.items())}.\n"
    if unchecked := layout.unchecked_tables(entries):
        total += "\n" + textwrap.fill(f"Tables that are not checked in full: {'; '.join(unchecked)}.", 120) + "\n"
    tables = "".join(f"\n### {title}\n\n{table}" for title, table in sections.items())
    return f"{text.partition(MARKER)[0]}{MARKER}\n{total}{tables}"


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="reproduced")
def main(folder: Path) -> None:
    """Record the run in FOLDER (by default, reproduced). An entry that it left out keeps its record."""
    try:
        run, recorded = records.read_results(folder / RESULTS), records.recorded_entries()
    except BuloError as error:
        raise click.ClickException(str(error)) from None
    keys = [sheet.key(label) for sheet in all_sheets().values() for label, plan in sheet.rows.items() if plan]
    known = recorded | run.entries
    for key, entry in run.entries.items():  # a sample does not undo a full check of the same values
        if entry.get("checked") == SAMPLED and not records.difference(entry, recorded.get(key)):
            known[key] = recorded[key] if recorded[key]["checked"] == IN_FULL else entry
    if missing := [key for key in keys if key not in known or "undecided" in known[key]]:
        raise click.ClickException(f"{len(missing)} entries, such as {missing[0]}, are not decided in that run")
    entries = {key: known[key] for key in keys}
    for key in recorded:
        if fault := records.difference(entries.get(key), recorded[key]):
            click.echo(f"Changed {key}: {fault}")
    records.RECORDED.write_text(records.Results(run.library, entries).to_json(), encoding="utf-8")
    PAGE.write_text(page(PAGE.read_text(encoding="utf-8"), entries), encoding="utf-8")
    click.echo(f"Recorded {len(entries)} entries, {len(entries.keys() - recorded.keys())} of them new.")


if __name__ == "__main__":
    main()
