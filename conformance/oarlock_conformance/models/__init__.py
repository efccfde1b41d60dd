"""Runs beside Paddle, in its environment: saves cases as models, and traces and cuts a user's."""
