"""Builds the paper into paper/build/, from the results that `bulo reproduce --full` computes and the benchmarks."""

import os
import shutil
import subprocess
from pathlib import Path

import click
import generated
import illustrations
import statements

from bulo_cgt.cli.main import main as bulo
from bulo_cgt.errors import BuloError
from bulo_cgt.results import layout, records
from bulo_cgt.results.layout import figure_files
from bulo_cgt.results.records import RESULTS
from bulo_cgt.results.sheets import all_sheets

HERE = Path(__file__).resolve().parent
BUILD, NAME = HERE / "build", "bulo_cgt"
BENCHMARKS = [HERE.parent / "benchmarks" / folder / "results.json" for folder in ("results", "out")]

_INSTALL = "apt-get install texlive-latex-recommended texlive-fonts-recommended lmodern latexmk"
_COMPUTED = "the output of that command."
_RECORDED = "the record, which that command wrote."


def reproduced(folder: Path) -> records.Results:
    """Resuming makes this quick once the folder is complete."""
    click.echo("The paper needs every entry. To typeset the recorded results instead, stop and pass --recorded.")
    if status := bulo(["reproduce", "--full", "--out", str(folder)]):
        raise SystemExit(status)
    results = records.read_results(folder / RESULTS)
    rows = [(sheet, label) for sheet in all_sheets().values() for label in sheet.rows]
    if any(layout.known_by(sheet, label, results.entries) == layout.LEFT_OUT for sheet, label in rows):
        raise click.ClickException("some entries were left out. Use a larger machine, or pass --recorded")
    return results


def typeset() -> Path:
    command = ["latexmk", "-pdf", "-g", "-halt-on-error", "-interaction=nonstopmode", f"{NAME}.tex"]
    shutil.copyfile(HERE / f"{NAME}.tex", BUILD / f"{NAME}.tex")
    environment = os.environ | {"max_print_line": "200"}
    done = subprocess.run(
        command,
        cwd=BUILD,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode:
        errors = "\n".join(line for line in done.stdout.splitlines() if "! " in line or line.startswith("l."))
        advice = f"\nA package is missing. On Debian or Ubuntu: {_INSTALL}" if "not found" in errors else ""
        raise click.ClickException(f"LaTeX failed; see {BUILD / NAME}.log\n{errors}{advice}")
    return BUILD / f"{NAME}.pdf"


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--results",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=HERE.parent / "reproduced",
    help="The folder of `bulo reproduce --full`, which is run or resumed there.  [default: reproduced]",
)
@click.option("--recorded", is_flag=True, help="Compute nothing: typeset the recorded results. The paper then says so.")
@click.option(
    "--benchmarks",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The benchmarks' results.json.  [default: the recorded one, or else the last run's]",
)
@click.option("--publish", is_flag=True, help=f"Also replace paper/{NAME}.pdf.")
def main(folder: Path, recorded: bool, benchmarks: Path | None, publish: bool) -> None:
    """Build the paper as a PDF."""
    if missing := [program for program in ("latexmk", "pdflatex") if not shutil.which(program)]:
        raise click.ClickException(
            f"the paper needs LaTeX, and {missing[0]} was not found. On Debian or Ubuntu: {_INSTALL}\n"
            f"A built copy is at {HERE / NAME}.pdf"
        )
    if (benchmarks := benchmarks or next(filter(Path.exists, BENCHMARKS), None)) is None:
        raise click.ClickException("the paper needs timings. Run `make benchmark` first")
    try:
        timings = generated.timings(benchmarks)
        results = records.read_results(records.RECORDED) if recorded else reproduced(folder)
        if false := statements.contradicted(results.entries):
            raise click.ClickException(f"the results no longer support the paper's text: {'; '.join(false)}")
        BUILD.mkdir(exist_ok=True)
        macros = generated.macros(results, _RECORDED if recorded else _COMPUTED) | timings
        (BUILD / "generated.tex").write_text(generated.definitions(macros), encoding="utf-8")
        for name, content in figure_files(all_sheets(), results.entries).items():
            (BUILD / name).write_bytes(content)
        illustrations.draw_rules(BUILD)
        built = typeset()
        click.echo(f"Built {shutil.copyfile(built, HERE / built.name) if publish else built}")
    except (BuloError, OSError) as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
