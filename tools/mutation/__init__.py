"""Measures what the case tables catch: `python -m tools.mutation`."""
