"""Judging text: manners, sense and skill."""
