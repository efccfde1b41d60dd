"""Asks a backend process each case, and judges its replies."""
