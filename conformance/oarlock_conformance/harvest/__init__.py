"""Turns the nodes of a user's Paddle model into a case table."""
