"""`rapback ratings`."""

import json
import sys
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rapback.cli.database import printable, with_database

if TYPE_CHECKING:
    from rapback.db.database import Database
    from rapback.db.evaluation.report import Ratings, Report

app = typer.Typer()
ratings = typer.Typer(help="Export people's verdicts, or report on them.", no_args_is_help=True)
app.add_typer(ratings, name="ratings")

Server = Annotated[
    int | None, typer.Option(min=0, max=2**63 - 1, metavar="ID", help="Only this server.")
]
Blind = Annotated[bool, typer.Option("--blind", help="Only the blind study.")]


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


@ratings.command()
def export(
    kind: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="By default CSV, or as --out ends."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A file to write instead of printing.")] = None,
    server: Server = None,
    blind: Blind = False,
) -> None:
    """Print a row for each verdict, with pseudonyms for raters."""
    from rapback.db.evaluation import stored

    as_jsonl = kind == Format.JSONL or (not kind and out and out.suffix.lower() == ".jsonl")
    write = stored.write_jsonl if as_jsonl else stored.write_csv
    # Without its mark, Excel misreads UTF-8.
    encoding = "utf-8" if as_jsonl else "utf-8-sig"

    async def work(database: "Database") -> None:
        with (
            out.open("w", encoding=encoding, newline="") if out else nullcontext(sys.stdout) as file
        ):
            async with database.session() as session:
                await write(stored.verdicts(session, server, blind), file)

    with_database(work)


@ratings.command()
def report(
    source: Annotated[
        typer.FileBinaryRead | None,
        typer.Option("--from", help="A table with columns verse, rater and label; - for stdin."),
    ] = None,
    sense: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="A label in that table that means 'makes sense'."),
    ] = None,
    server: Server = None,
    blind: Blind = False,
    chart: Annotated[Path | None, typer.Option(help="Also draw a chart, to this PNG.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
) -> None:
    """Give the share that makes sense, the majority rule and the raters' agreement."""
    from rapback.db.evaluation import report as reports

    if source and (server is not None or blind):
        raise typer.BadParameter("--server and --blind choose from the database, not from a file.")
    if sense and not source:
        raise typer.BadParameter("--sense names the labels of a file given with --from.")
    if source:
        from rapback.db.evaluation.tables import read_ratings

        figures = reports.report(read_ratings(source.read(), sense or ()))
    else:
        figures = reports.report(with_database(lambda database: _stored(database, server, blind)))
    print(json.dumps(figures.model_dump(), indent=2) if as_json else _in_words(figures))
    if chart:
        from rapback.db.evaluation.chart import chart as draw

        if (png := draw(figures)) is None:
            sys.exit("No chart was drawn: there is no share that makes sense to show yet.")
        chart.write_bytes(png)


async def _stored(database: "Database", server: int | None, blind: bool) -> "Ratings":
    from rapback.db.evaluation.report import Ratings
    from rapback.db.evaluation.stored import tallies

    async with database.session() as session:
        return Ratings.from_tallies(await tallies(session, server, blind))


def _in_words(figures: "Report") -> str:
    from rapback.db.evaluation.wording import summary

    lines = [f"Verdicts: {figures.verdicts:,}"]
    lines += [f"  {label}: {count:,}" for label, count in figures.labels.items()]
    if figures.enough_data:
        lines.append(f"Overall: {summary(figures)}")
    measures = {
        "Fleiss' kappa": figures.fleiss_kappa,
        "Krippendorff's alpha": figures.krippendorff_alpha,
    }
    lines += [f"{name}, over all labels: {v:.3f}" for name, v in measures.items() if v is not None]
    for grouping, groups in figures.groups.items():
        if groups and figures.enough_data:
            lines += ["", f"By {grouping}"]
            lines += [f"  {name}: {summary(each)}" for name, each in groups.items()]
    if figures.notes:
        lines += ["", *figures.notes]
    return "\n".join(map(printable, lines))
