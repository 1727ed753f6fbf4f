from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rapback.engine.server.jobs import Workforce
    from rapback.engine.settings import EngineSettings

app = typer.Typer()
_RAY = "On Ray Serve"


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8750,
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs RAPBACK_ENGINE_TOKEN.")
    ] = "127.0.0.1",
    exit_with_stdin: Annotated[
        bool, typer.Option("--exit-with-stdin", help="Stop when standard input closes.")
    ] = False,
    replicas: Annotated[
        int | None, typer.Option(min=1, help="Answer from so many engines.", rich_help_panel=_RAY)
    ] = None,
    max_replicas: Annotated[
        int | None, typer.Option(min=1, help="Grow to so many under load.", rich_help_panel=_RAY)
    ] = None,
    ray_address: Annotated[
        str | None,
        typer.Option(help="Use this cluster instead of starting one.", rich_help_panel=_RAY),
    ] = None,
    cpus: Annotated[int, typer.Option(min=1, help="Cores a replica.", rich_help_panel=_RAY)] = 2,
    gpu: Annotated[
        bool, typer.Option("--gpu", help="Give each replica a GPU.", rich_help_panel=_RAY)
    ] = False,
) -> None:
    """Run the engine as an HTTP server."""
    import asyncio
    import logging

    from rapback.engine.schemas.errors import SetupError
    from rapback.engine.server.serving import serve_until_told
    from rapback.engine.settings import EngineSettings

    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("rapback").setLevel(logging.INFO)
    settings, fleet = EngineSettings(), None
    if replicas or max_replicas or ray_address:
        least = replicas or 1
        if (most := max_replicas or least) < least:
            raise SetupError("--max-replicas can't be below --replicas.")
        fleet = _fleet(settings, port, least, most, ray_address, cpus, gpu)
    elif gpu or cpus != 2:
        raise SetupError("--cpus and --gpu go with --replicas. One engine uses what it finds.")
    asyncio.run(serve_until_told(settings, host, port, exit_with_stdin, fleet))


def _fleet(
    settings: "EngineSettings",
    port: int,
    least: int,
    most: int,
    address: str | None,
    cpus: int,
    gpu: bool,
) -> "Workforce":
    from rapback.engine.schemas.errors import SetupError
    from rapback.engine.server.cluster import prepare

    prepare(own=not address)
    try:
        from rapback.engine.server.fleet import Fleet, Plan
    except ModuleNotFoundError as error:
        raise SetupError("Replicas need Ray Serve: install rapback's `ray` extra.") from error
    return Fleet(settings, Plan(least, most, address, cpus, int(gpu)), f"rapback-{port}")
