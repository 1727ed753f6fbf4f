"""The `rapback` command."""

import importlib
import io
import pkgutil
import sys

import typer

from rapback.cli import commands


def create_app() -> typer.Typer:
    app = typer.Typer(
        help="A bot that raps back, in guaranteed rhyme and meter.",
        no_args_is_help=True,
        add_completion=False,
        # Rich would double the time of --help, and its tracebacks can show secrets.
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        create_app()(prog_name="rapback")
    except Exception as error:
        # Imported late, to keep pydantic out of --help.
        from pydantic import ValidationError

        from rapback.engine.schemas.errors import RapbackError, explain

        if isinstance(error, ValidationError):
            sys.exit(explain(error))
        if isinstance(error, RapbackError | OSError):
            sys.exit(str(error))
        raise
