"""Measuring voices: samples, a blind sheet for judges, and its scores."""
