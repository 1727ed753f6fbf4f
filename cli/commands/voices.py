"""`rapback voices`."""

from typing import Annotated

import typer

from rapback.cli.options import AsJson

app = typer.Typer(name="voices", help="List the trained voices, or remove one.")


@app.callback(invoke_without_command=True)
def voices(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        list_voices(as_json)


@app.command("list")
def list_voices(as_json: AsJson = False) -> None:
    """List the voices in RAPBACK_VOICES_DIR. This is the default."""
    import json
    import logging

    from rapback.cli.database import printable
    from rapback.cli.display import show_table
    from rapback.engine.settings import EngineSettings
    from rapback.engine.voices.folder import unfinished_names
    from rapback.engine.voices.shelf import Shelf

    logging.getLogger(Shelf.__module__).setLevel(logging.ERROR)  # Faults are printed below.
    shelf = Shelf(settings := EngineSettings())
    found = {voice.info.name: voice.manifest for voice in shelf.voices()}
    unfinished = unfinished_names(settings.voices_dir)
    if as_json:
        rows = [{"name": name} | found[name].model_dump(mode="json") for name in found]
        print(json.dumps({"voices": rows, "unusable": shelf.faults, "unfinished": unfinished}))
        return
    if found:
        show_table(
            ("Voice", "Language", "Recipe", "Model", "Lines", "Trained"),
            (
                (name, it.language, it.recipe, it.model, f"{it.lines:,}", str(it.trained.date()))
                for name, it in found.items()
            ),
        )
    else:
        print("No trained voices yet: `rapback train` makes one.")
    for name, fault in shelf.faults.items():
        print(printable(f"{name}: {fault}"))
    for name in unfinished:
        print(f"{name}: unfinished. The same `rapback train` goes on with it.")
    print(f"Their folder is {settings.voices_dir}. The voices rapback and hindi are built in.")


@app.command()
def remove(
    name: str,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask.")] = False,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Only its unfinished training.")
    ] = False,
) -> None:
    """Delete a trained voice, and any unfinished training of it."""
    import sys

    from rapback.engine.settings import EngineSettings
    from rapback.engine.voices import folder

    name = folder.voice_name(name)
    what = f"the unfinished training of {name}" if unfinished else f"the voice {name}"
    if not yes and sys.stdin.isatty():
        typer.confirm(f"Delete {what}?", abort=True)
    (folder.remove_unfinished if unfinished else folder.remove)(EngineSettings().voices_dir, name)
    print(f"Removed {what}.")
