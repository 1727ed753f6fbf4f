from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from rapback.cli.comparing import compare

app = typer.Typer(name="evaluate", no_args_is_help=True)
app.callback(invoke_without_command=True)(compare)

_KEY = "key.jsonl"
_ASKED = {"topic": "Topic", "line": "Continue this line", "text": "Reply to"}


@app.command()
def write(
    prompts: Annotated[Path, Argument(help="A text file with a prompt a row.")],
    out: Annotated[Path, Option(help="A new JSON Lines file. Its name names the system.")],
    kind: Literal["topics", "lines", "replies"] = "topics",
    voice: str | None = None,
    language: str | None = None,
    effort: str = "normal",
    meter: str | None = None,
    style: str | None = None,
) -> None:
    """Take the first verse for each prompt, ABAB and AABB by turns."""
    import time

    from rapback.cli.connection import Connection
    from rapback.engine.evaluation.samples import Sample, read_rows
    from rapback.engine.schemas.base import Endpoint
    from rapback.engine.schemas.verses import REPLIES, VERSES, Verse

    field = {"topics": "topic", "lines": "line", "replies": "text"}[kind]
    endpoint: Endpoint[Any, Verse] = REPLIES if kind == "replies" else VERSES
    options = dict(voice=voice, language=language, effort=effort, meter=meter, style=style)  # noqa: C408
    chosen = {name: value for name, value in options.items() if value}
    requests = [
        endpoint.request.model_validate(
            {field: prompt, "seed": at, **chosen}
            | ({} if kind == "replies" else {"scheme": ("ABAB", "AABB")[at % 2]})
        )
        for at, (_, prompt) in enumerate(read_rows(prompts))
    ]
    connection = Connection()
    with out.open("x", encoding="utf-8") as file, typer.progressbar(requests) as waiting:
        for request in waiting:
            began = time.perf_counter()
            sample = Sample(
                system=out.stem,
                prompt=f"{_ASKED[field]}: {getattr(request, field)}",
                text=connection.ask(endpoint, request).text,
                seconds=round(time.perf_counter() - began, 2),
            )
            print(sample.model_dump_json(), file=file, flush=True)


@app.command()
def sheet(
    samples: Annotated[list[Path], Argument(help="Files from `evaluate write`, or like them.")],
    out: Annotated[Path, Option(help="A new folder for sheet.txt and its key.")],
    seed: int = 0,
) -> None:
    """Shuffle systems' verses into one sheet that hides their origin."""
    from rapback.engine.evaluation import blind
    from rapback.engine.evaluation.samples import Sample, read_jsonl, write_samples

    mixed = blind.shuffled([one for path in samples for one in read_jsonl(path, Sample)], seed)
    out.mkdir(parents=True)
    write_samples(mixed, out / _KEY)
    (out / "sheet.txt").write_text(blind.sheet(mixed), "utf-8")
    print(f"Give each judge {out / 'sheet.txt'}, and not the key beside it.")


@app.command()
def score(
    folder: Annotated[Path, Argument(help="The folder from `evaluate sheet`.")],
    labels: Annotated[list[Path], Argument(help="A file of labels from each judge.")],
    as_json: Annotated[bool, Option("--json")] = False,
) -> None:
    """Score each system from the judges' labels."""
    import json
    from dataclasses import asdict

    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from rapback.engine.evaluation import blind
    from rapback.engine.evaluation.samples import Sample, read_jsonl

    samples = read_jsonl(folder / _KEY, Sample)
    scores = blind.score(samples, [blind.read_labels(path, len(samples)) for path in labels])
    if as_json:
        print(json.dumps([asdict(row) for row in scores]))
        return
    columns = ("System", "Verses", "Sense", "Fun", "New ends", "Top opening", "Seconds")
    table = Table(*columns, box=None)
    for row in scores:
        table.add_row(
            Text(row.system),
            str(row.verses),
            f"{row.sense:.0%}",
            f"{row.fun:.2f}",
            f"{row.distinct_end_words:.0%}",
            f"{row.commonest_opening:.0%}",
            "" if row.median_seconds is None else f"{row.median_seconds:.1f}",
        )
    Console().print(table)
