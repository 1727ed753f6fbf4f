"""One module a command, each with a Typer `app`.

Every module is imported for `--help`, so each imports the heavy parts inside its functions.
"""
