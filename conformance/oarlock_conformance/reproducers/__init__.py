"""A fault as a script that needs only the backend and its framework."""
