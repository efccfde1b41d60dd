"""Paddle's operators that slice, overwrite, roll and repeat."""
