"""A peer's Python that starts at once, as a fork of one process that has imported its framework.

Hundreds of cases end Paddle's process, and importing it again would take most of a run. This file
is the server too, and the client that stands in for the Python, so it imports nothing of ours.
"""

import importlib
import json
import os
import runpy
import select
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def forking_python(python: Path, *modules: str) -> Iterator[str]:
    """Gives the path of a program that takes `-u SCRIPT ARGUMENTS`."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        address, program = f"{folder}/socket", Path(folder, "python")
        listener.bind(address)
        listener.listen()
        client = shlex.join([sys.executable, "-I", "-S", __file__, "ask", address])
        program.write_text(f'#!/bin/sh\nexec {client} "$@"\n')
        program.chmod(0o700)
        command = [str(python), "-I", "-u", __file__, "serve", *modules]
        with subprocess.Popen(command, stdin=listener.fileno()) as server:
            listener.close()  # so that a client fails if the server does
            try:
                yield str(program)
            finally:
                server.kill()


def ask(address: str, _unbuffered: str, *arguments: str) -> None:
    """Lends its streams to a fork, and ends as that does."""
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(address)
    socket.send_fds(connection, [json.dumps(arguments).encode()], [0, 1, 2])
    status = int(connection.recv(16))
    if status < 0:
        os.kill(os.getpid(), -status)
    sys.exit(status)


def serve(*modules: str) -> None:
    for module in modules:
        importlib.import_module(module)
    with socket.socket(fileno=os.dup(0)) as listener:
        while True:
            with listener.accept()[0] as connection:
                message, streams, *_ = socket.recv_fds(connection, 2**16, 3)
                if not (child := os.fork()):
                    break
                for stream in streams:
                    os.close(stream)
                _report_ending(child, connection)
    os.setpgid(0, 0)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.argv = json.loads(message)
    runpy.run_path(sys.argv[0], run_name="__main__")


def _report_ending(child: int, connection: socket.socket) -> None:
    """It serves one client at a time. If that is killed, so is its fork."""
    ending = os.pidfd_open(child)
    if ending not in select.select([ending, connection.fileno()], [], [])[0]:
        os.kill(child, signal.SIGKILL)
    os.close(ending)
    with suppress(ProcessLookupError):  # the fork's own forks
        os.killpg(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with suppress(ConnectionError):
        connection.send(b"%d" % status)


if __name__ == "__main__":
    if sys.argv[1] == "ask":
        ask(*sys.argv[2:])
    else:
        serve(*sys.argv[2:])
