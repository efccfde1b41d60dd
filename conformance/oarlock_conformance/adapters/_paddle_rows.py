"""Paddle's operators that stack, split and take rows."""
