from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8750,
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs RAPBACK_ENGINE_TOKEN.")
    ] = "127.0.0.1",
    exit_with_stdin: Annotated[
        bool, typer.Option("--exit-with-stdin", help="Stop when standard input closes.")
    ] = False,
) -> None:
    """Run the engine as an HTTP server."""
    import asyncio
    import logging

    from rapback.engine.server.serving import serve_until_told
    from rapback.engine.settings import EngineSettings

    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("rapback").setLevel(logging.INFO)
    asyncio.run(serve_until_told(EngineSettings(), host, port, exit_with_stdin))
