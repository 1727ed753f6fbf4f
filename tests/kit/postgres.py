"""A throwaway PostgreSQL cluster on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def binaries():
    """Give the folder of PostgreSQL's server programs, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).resolve().parent


class Cluster:
    def __init__(self, durable=False):
        self.port = free_port()
        self._durable = durable
        self._folder = Path(tempfile.mkdtemp(prefix="rapback-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb", "--username=rapback", "--auth=trust", "--no-sync", "-E", "UTF8", "--no-locale"
        )
        self.start()
        return self

    def __exit__(self, *_):
        if (self._folder / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync={'on' if self._durable else 'off'}"
        self._run("pg_ctl", "start", "--wait", "--log=server.log", f"--options={options}")

    def crash(self):
        """Stop with no checkpoint, so that the next start is a crash recovery."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def new_database(self):
        server, name = f"postgresql://rapback@127.0.0.1:{self.port}", f"test_{uuid.uuid4().hex}"
        create = [binaries() / "createdb", f"--maintenance-db={server}/postgres", name]
        subprocess.run(create, check=True)
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        subprocess.run(
            [binaries() / program, "-D", self._folder, *arguments],
            user=self._user,
            cwd=self._folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )
