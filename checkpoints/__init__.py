"""Shipped weights, a folder each, with a model card."""

from pathlib import Path

CHECKPOINTS = Path(__file__).parent
