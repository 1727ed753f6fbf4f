import json
import os
import signal
import subprocess
import sys

import pytest
from form_check import faults
from tiny import free_port, wait_until_healthy

RAPBACK = [sys.executable, "-m", "rapback.cli"]


def rapback(*arguments, **variables):
    command = [*RAPBACK, *arguments]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_help_loads_no_torch():
    imports = rapback("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "typer" in imports and "torch" not in imports and "discord" not in imports


def test_rap_asks_the_engine_that_is_set(engine_url):
    done = rapback("rap", "a", "a", "b", "b", "--about", "[red]", RAPBACK_ENGINE_URL=engine_url)
    assert faults(done.stdout.strip(), "AABB", "flow") == []


def test_bad_input_is_one_sentence():
    done = rapback("rap", "--meter", "waltz")
    assert done.returncode == 1
    assert done.stderr.startswith("A meter is") and done.stderr.count("\n") == 1


def test_offline_with_no_model_says_so(tmp_path):
    done = rapback("rap", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    assert done.returncode == 1
    assert "couldn't be downloaded" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("stop", ["signal", "stdin"])
def test_serve_stops_cleanly(tiny_settings, stop):
    port = free_port()
    own = {"RAPBACK_MODEL": tiny_settings.model, "RAPBACK_CACHE_DIR": str(tiny_settings.cache_dir)}
    command = [*RAPBACK, "serve", "--port", str(port), "--exit-with-stdin"]
    with subprocess.Popen(command, env=os.environ | own, stdin=subprocess.PIPE) as server:
        wait_until_healthy(f"http://127.0.0.1:{port}", lambda: server.poll() is None)
        if stop == "signal":
            server.send_signal(signal.SIGTERM)
        else:
            server.stdin.close()
        assert server.wait(60) == 0


def test_the_default_model_raps_about_the_topic():
    verse = json.loads(rapback("rap", "ABAB", "--about", "pizza", "--seed", "1", "--json").stdout)
    assert verse["model"].startswith("HuggingFaceTB/SmolLM2")
    assert "pizza" in verse["text"].lower()
    assert faults(verse["text"], "ABAB", "flow") == []
