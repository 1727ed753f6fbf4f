import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "never"),
    [
        ("bot", ("torch", "rapback.engine", "rapback.cli")),
        ("db", ("torch", "discord", "rapback.bot", "rapback.engine")),
        ("engine", ("discord", "sqlalchemy", "rapback.bot", "rapback.db")),
        ("engine/sound", ("torch",)),
        ("engine/hearing", ("torch",)),
    ],
)
def test_folders_keep_to_their_jobs(folder, never):
    shared = ("rapback.engine.client", "rapback.engine.schemas")
    names = set(imports(folder))
    assert names
    assert [name for name in names if name.startswith(never) and not name.startswith(shared)] == []
