"""The loops that several operators share, each compiled once."""
