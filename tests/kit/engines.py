"""`rapback serve` as a process on loopback, for what only a process can show."""

import os
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from prometheus_client.parser import text_string_to_metric_families
from tiny import free_port, make_tiny_model, wait_until_healthy


@contextmanager
def tiny_variables():
    """Give the settings of an engine that writes with the tiny model."""
    with TemporaryDirectory() as model, TemporaryDirectory() as cache:
        make_tiny_model(Path(model))
        yield {"RAPBACK_MODEL": model, "RAPBACK_CACHE_DIR": cache, "RAPBACK_DEVICE": "cpu"}


class Engine:
    def __init__(self, *arguments, **variables):
        port = free_port()
        self.url, self.token = f"http://127.0.0.1:{port}", variables.get("RAPBACK_ENGINE_TOKEN")
        serve = ["serve", "--port", str(port), "--exit-with-stdin", *arguments]
        self._command = [sys.executable, "-m", "rapback.cli", *serve]
        self._variables = os.environ | variables

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait(120)

    def start(self):
        self.process = psutil.Popen(self._command, env=self._variables, stdin=subprocess.PIPE)
        wait_until_healthy(self.url, lambda: self.process.poll() is None)

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def family(self):
        return [self.process, *self.process.children(recursive=True)]

    def replicas(self):
        found = []
        for process in self.family():
            with suppress(psutil.Error):
                if " ".join(process.cmdline()).startswith("ray::ServeReplica"):
                    found.append(process)
        return found

    def metric(self, name):
        """Give a metric's sum over its labels."""
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        request = urllib.request.Request(f"{self.url}/metrics", headers=headers)
        with urllib.request.urlopen(request) as response:
            families = text_string_to_metric_families(response.read().decode())
        return sum(one.value for each in families for one in each.samples if one.name == name)
