"""Measurements of the product, run by `python -m benchmarks`."""
