"""A child process that exchanges lines under a deadline, and that cannot outlive this one."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress

from oarlock_conformance.run.protocol import MAX_LINE_BYTES, ProtocolError

KEPT_OUTPUT_BYTES = 3000
POLL_SECONDS = 0.05


class ChildDiedError(Exception):
    pass


class Child:
    def __init__(self, command: Sequence[str]) -> None:
        # The guard leads the child's process group, and kills it when its own input closes. That
        # happens however this process ends, SIGKILL included.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", "read _; kill -KILL 0"], stdin=subprocess.PIPE, process_group=0
        )
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, process_group=self._guard.pid
            )
        except BaseException:
            self._guard.communicate()
            raise
        pipes = self._process.stdin, self._process.stdout, self._process.stderr
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in pipes if pipe)
        self._selector = selectors.PollSelector()
        self._selector.register(self._stdout, selectors.EVENT_READ)
        self._selector.register(self._stderr, selectors.EVENT_READ)
        os.set_blocking(self._stdin, False)
        self._received = bytearray()
        self._output = b""

    @property
    def output(self) -> str:
        """The end of what it printed during the last exchange."""
        return self._output.decode(errors="replace").strip()

    def exchange(self, line: bytes, timeout: float) -> bytes:
        """Sends `line`, if there is one, and returns the next line that the child sends."""
        deadline = time.monotonic() + timeout
        unsent, searched, self._output = memoryview(line), 0, b""
        if unsent:
            self._selector.register(self._stdin, selectors.EVENT_WRITE)
        while (end := self._received.find(b"\n", searched)) < 0 or unsent:
            searched = len(self._received) if end < 0 else end
            if len(self._received) > MAX_LINE_BYTES:
                raise ProtocolError(f"the reply is longer than {MAX_LINE_BYTES // 2**20} MiB")
            if time.monotonic() > deadline:
                raise TimeoutError(f"no reply within {timeout:g} s")
            status = self._process.poll()
            ready = [key.fd for key, _ in self._selector.select(POLL_SECONDS * (status is None))]
            for descriptor in ready:
                if descriptor == self._stdin:
                    unsent = self._send(unsent)
                else:
                    self._receive(descriptor)
            if status is not None and not ready:
                raise ChildDiedError(_ending(status))
        reply = bytes(self._received[:end])
        del self._received[: end + 1]
        return reply

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            unsent = unsent[os.write(self._stdin, unsent) :]
        except BrokenPipeError:  # its exit status will say why
            unsent = unsent[:0]
        if not unsent:
            self._selector.unregister(self._stdin)
        return unsent

    def _receive(self, descriptor: int) -> None:
        data = os.read(descriptor, 2**16)
        if not data:
            self._selector.unregister(descriptor)
        elif descriptor == self._stdout:
            self._received += data
        else:
            self._output = (self._output + data)[-KEPT_OUTPUT_BYTES:]

    def close(self, grace: float = 0) -> None:
        """Ends its input, gives it `grace` seconds to exit, and kills all that it started."""
        assert self._process.stdin
        self._process.stdin.close()
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(grace)
        finally:
            with self._guard, self._process:
                with suppress(ProcessLookupError):
                    os.killpg(self._guard.pid, signal.SIGKILL)
                self._process.kill()  # in case it has left the group


def _ending(status: int) -> str:
    if status >= 0:
        return f"it exited with status {status}"
    return f"it died of signal {-status} ({signal.strsignal(-status)})"
