"""Runs beside Paddle, in its environment: saves cases as models, and traces a user's model."""
