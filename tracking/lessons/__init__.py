"""Lessons: short guided experiments, kept as TOML files in assets/lessons."""
