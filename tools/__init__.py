"""Developer commands. Run each from the repository root as `python -m tools.NAME`."""
