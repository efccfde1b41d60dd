"""Whole jobs, each a chain of operators that is timed as one."""
