from pathlib import Path

import pytest
from kit.fixtures import *  # noqa: F403
from typer.testing import CliRunner

from rapback.cli.main import create_app
from rapback.engine.endpoints import routes
from rapback.engine.schemas.verses import REPLIES, VERSES
from rapback.engine.studio import Studio
from rapback.engine.training.hindi_couplets import read_couplets

COARSE = ["I tell the fucking driver take me home", "This shit is on my shoe and on my phone"]


@pytest.fixture(scope="session")
def english_verses():
    rows = (Path(__file__).parents[2] / "verses/plain/topics.tsv").read_text("utf-8").splitlines()
    return [row.split("\t")[-1].split(" / ") for row in rows[:150]]


@pytest.fixture(scope="session")
def lyrics(tmp_path_factory, english_verses):
    """A folder with `en.txt`, the shorter `few.txt`, and `hi.txt`."""
    folder = tmp_path_factory.mktemp("lyrics")
    own = [["A walrus drove my tractor down the lane", "He parked it by the silo in the rain"]]
    for name, count in (("en", 150), ("few", 10)):
        verses = [*own, COARSE, *english_verses[:count]]
        (folder / f"{name}.txt").write_text("\n\n".join(map("\n".join, verses)))
    couplets = ["\n".join(map(" ".join, couplet.lines)) for couplet in read_couplets()[::4]]
    (folder / "hi.txt").write_text("\n\n".join(couplets))
    return folder


@pytest.fixture(scope="session")
def settings(tiny_settings, tmp_path_factory):
    return tiny_settings.model_copy(update={"voices_dir": tmp_path_factory.mktemp("trained")})


@pytest.fixture(scope="session")
def rapback(settings):
    def run(*arguments, voices_dir=settings.voices_dir):
        own = settings.model_dump(include={"model", "device", "cache_dir"})
        own["voices_dir"] = voices_dir
        variables = {f"RAPBACK_{name.upper()}": str(value) for name, value in own.items()}
        arguments = list(map(str, arguments))
        done = CliRunner().invoke(create_app(), arguments, env=variables, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    return run


@pytest.fixture(scope="session")
def trained(rapback, lyrics, settings):
    """Give a voice's folder, training it the first time."""
    grover = ("en.txt", "--recipe", "grover", "--chunks", 5)
    recipes = {
        "mine": ("few.txt",),
        "mera": ("hi.txt", "--passes", 1),
        "grover": (*grover, "--prime", lyrics / "few.txt"),
        "heeding": (*grover, "--attention", "--vocabulary", 1200),
        "trigram": ("hi.txt", "--recipe", "bollyrics-trigram"),
        "lstm": ("hi.txt", "--recipe", "bollyrics-lstm", "--passes", 20),
        "sgd": ("hi.txt", "--recipe", "bollyrics-lstm", "--passes", 1, "--sgd"),
    }

    def folder_of(name):
        if not (folder := settings.voices_dir / name).exists():
            file, *options = recipes[name]
            rapback("train", lyrics / file, "--name", name, *options)
        return folder

    return folder_of


@pytest.fixture(scope="session")
def rap(settings, trained):
    studio = Studio(settings)

    def ask(voice, **fields):
        trained(voice)
        endpoint = REPLIES if "text" in fields else VERSES
        request = endpoint.request(**{"voice": voice, "seed": 0, "effort": "fast", **fields})
        return routes()[endpoint.path].handle(studio, request, lambda done, total: None)

    return ask
