"""Starts the worker: `python start.py BACKEND [PROFILE]`, with or without Oarlock installed."""

import faulthandler
import importlib.util
import os
import sys
from pathlib import Path


def main() -> None:
    # The protocol moves to private descriptors before anything else can print or read.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()

    # Only this package is borrowed: its neighbours may be built for another Python.
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry) != folder]
    spec = importlib.util.spec_from_file_location(
        "oarlock_conformance", folder.parent / "__init__.py"
    )
    assert spec
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    from oarlock_conformance.worker.serve import serve

    arguments, sys.argv[1:] = sys.argv[1:], []  # a backend may parse the command line on import
    serve(requests, replies, *arguments)


if __name__ == "__main__":
    main()
