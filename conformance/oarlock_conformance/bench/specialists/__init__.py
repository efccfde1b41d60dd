"""The peers that are no frameworks. Each has its own table of the operators that it can race."""
