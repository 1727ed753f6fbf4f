"""Verdicts as human evaluation: statistics, charts and files."""
