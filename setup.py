"""Install the top-level folders under one namespace, with every sub-package that they hold."""

from setuptools import find_namespace_packages, setup

FOLDERS = ["bot", "checkpoints", "cli", "db", "engine"]

setup(
    package_dir={f"rapback.{folder}": folder for folder in FOLDERS},
    packages=[
        f"rapback.{package}"
        for package in find_namespace_packages(
            include=[*FOLDERS, *(f"{folder}.*" for folder in FOLDERS)]
        )
    ],
    include_package_data=False,
    package_data={
        "": [
            f"**/*.{kind}"
            for kind in ("safetensors", "json", "txt", "tsv", "gz", "md", "mako", "ttf")
        ]
    },
)
