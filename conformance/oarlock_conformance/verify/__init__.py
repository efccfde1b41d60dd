"""Judges a whole model against Paddle's own run, and shrinks a failure to its nodes."""
