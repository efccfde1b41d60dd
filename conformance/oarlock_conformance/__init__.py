"""The conformance suite: case tables, and the means to run them against any backend.

Its public parts are the `oarlock` command and `oarlock_conformance.testing`. This file imports
nothing, since the worker loads the package where only NumPy is installed.
"""
