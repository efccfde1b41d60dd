"""Paddle's operators that change only the shape, or the order of axes."""
