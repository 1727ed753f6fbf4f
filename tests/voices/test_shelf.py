import json
import shutil
import weakref

import pytest

from rapback.engine.client import EngineClient
from rapback.engine.corpus.lyrics import read_lyrics
from rapback.engine.recipes import Options
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError
from rapback.engine.schemas.verses import VERSES, VerseRequest
from rapback.engine.voices.folder import publish, unfinished_names, voice_names, workshop
from rapback.engine.voices.shelf import Shelf
from rapback.engine.voices.training import train_voice


@pytest.fixture
def here(settings, tmp_path):
    return settings.model_copy(update={"voices_dir": tmp_path})


@pytest.fixture
def served(tiny_settings, trained):
    """A voice that arrives in the running engine's folder."""
    shutil.copytree(trained("grover"), folder := tiny_settings.voices_dir / "newcomer")
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


def edit_manifest(folder, **fields):
    path = folder / "voice.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


async def test_discord_offers_a_voice_that_came_after_the_start(live_club, served):
    club = live_club
    choices = await club.alice.autocomplete(club.channel, "rap", "voice", "newc")
    assert [choice["value"] for choice in choices] == ["newcomer"]
    assert "voice: newcomer" in (await club.rap(voice="newcomer")).embeds[0].footer.text


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: edit_manifest(folder, format=2, files=None), "upgrade rapback"),
        (lambda folder: edit_manifest(folder, recipe="later"), "no recipe"),
        (lambda folder: edit_manifest(folder, language=None), "language"),
        (lambda folder: (folder / "voice.json").write_text("{"), "can't be read"),
        (lambda folder: (folder / "model.safetensors").write_text("half"), "missing or changed"),
        (shutil.rmtree, "no such voice"),
    ],
)
async def test_a_broken_folder_is_left_out_and_says_why(engine_url, served, damage, cause):
    async with EngineClient(engine_url) as client:
        assert "newcomer" in [voice.name for voice in await client.voices()]
        damage(served)
        assert [voice.name for voice in await client.voices()] == ["rapback", "hindi"]
        with pytest.raises(BadRequestError, match=cause):
            await client.ask(VERSES, VerseRequest(voice="newcomer"))


def test_damaged_weights_fail_with_a_sentence(trained, here):
    shutil.copytree(trained("trigram"), folder := here.voices_dir / "torn")
    (path := folder / "trigrams.safetensors").write_bytes(b"x" * path.stat().st_size)
    with pytest.raises(ImpossibleError, match="train it again"):
        Shelf(here).find("torn").load()


def test_a_large_voice_leaves_memory_for_the_next_but_not_for_a_small_one(trained, here):
    shelf, models = Shelf(here), []
    for name in "ab":
        shutil.copytree(trained("mine"), here.voices_dir / name)
        models.append(weakref.ref(shelf.find(name).load().kit("fast").model))
    shutil.copytree(trained("trigram"), here.voices_dir / "small")
    small = shelf.find("small").load()
    assert [model() is not None for model in models] == [False, True]
    assert shelf.find("small").load() is small
    edit_manifest(here.voices_dir / "small", trained="2030-01-01T00:00:00Z")
    assert shelf.find("small").load() is not small


def test_a_stopped_run_offers_nothing_and_resumes_to_the_same_weights(lyrics, here):
    corpus, news = read_lyrics(lyrics / "en.txt"), []

    def train(name, report, chunks=2):
        options = Options(chunks=chunks, prime=read_lyrics(lyrics / "few.txt"))
        train_voice(corpus, name, "grover", options, here, report=report)
        return (here.voices_dir / name / "model.safetensors").read_bytes()

    def stop(said):
        if said.startswith("step 12/"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("stopped", stop)
    with pytest.raises(KeyboardInterrupt):
        train("stopped", stop, chunks=3)
    assert voice_names(here.voices_dir) == []
    assert train("stopped", news.append) == train("straight", lambda said: None)
    assert next(said for said in news if said.startswith("step")).startswith("step 12/20")
    assert unfinished_names(here.voices_dir) == []


@pytest.mark.parametrize("name", ["fix", "guest", "Ours copy"])
def test_a_folder_with_a_wrong_name_is_not_served_and_says_why(trained, here, name):
    shutil.copytree(trained("trigram"), here.voices_dir / name)
    shelf = Shelf(here)
    assert (shelf.find(name), shelf.voices()) == (None, [])
    assert "Rename" in shelf.faults[name]


def test_a_voice_outlasts_a_failed_replacement_and_its_removal(rapback, trained, tmp_path):
    shutil.copytree(trained("trigram"), folder := tmp_path / "ours")
    with workshop(tmp_path, "ours") as work, pytest.raises(FileNotFoundError):
        publish(work / "gone", folder, work)
    assert (voice_names(tmp_path), unfinished_names(tmp_path)) == (["ours"], ["ours"])
    rapback("voices", "remove", "ours", "--unfinished", voices_dir=tmp_path)
    assert (voice_names(tmp_path), unfinished_names(tmp_path)) == (["ours"], [])


def test_a_voice_that_arrives_during_training_is_not_replaced(trained, lyrics, here):
    def copy_in(_):
        shutil.copytree(trained("grover"), here.voices_dir / "ours", dirs_exist_ok=True)

    corpus = read_lyrics(lyrics / "hi.txt")
    with pytest.raises(BadRequestError, match="--replace"):
        train_voice(corpus, "ours", "bollyrics-trigram", Options(), here, report=copy_in)
    assert Shelf(here).find("ours").manifest.recipe == "grover"


def test_voices_are_listed_replaced_only_if_asked_and_removed(rapback, trained, lyrics, tmp_path):
    def run(*arguments):
        return rapback(*arguments, voices_dir=tmp_path)

    shutil.copytree(trained("grover"), tmp_path / "ours")
    (tmp_path / "photos").mkdir()
    assert "grover" in run("voices")
    again = ("train", lyrics / "hi.txt", "--recipe", "bollyrics-trigram", "--name")
    with pytest.raises(BadRequestError, match="--replace"):
        run(*again, "Ours")
    with pytest.raises(BadRequestError, match="in the way"):
        run(*again, "photos", "--replace")
    with workshop(tmp_path, "ours"), pytest.raises(BadRequestError, match="being trained"):
        run(*again, "ours", "--replace")
    run(*again, "ours", "--replace")
    (listed,) = json.loads(run("voices", "--json"))["voices"]
    assert (listed["name"], listed["recipe"]) == ("ours", "bollyrics-trigram")
    with pytest.raises(BadRequestError, match="no voice called"):
        run("voices", "remove", "photos")
    run("voices", "remove", "ours")
    assert json.loads(run("voices", "--json")) == {"voices": [], "unusable": {}, "unfinished": []}
    assert (tmp_path / "photos").exists()
