"""A child process that exchanges lines under a deadline, and that cannot outlive this one."""

import fcntl
import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event

from oarlock_conformance.run.protocol import MAX_LINE_BYTES, ProtocolError

GUARD = Path(__file__).with_name("guard.py")
KEPT_OUTPUT_BYTES = 2**16
POLL_SECONDS = 0.05


class ChildDiedError(Exception):
    """`status` is as `subprocess` gives it."""

    def __init__(self, status: int) -> None:
        super().__init__(
            f"it exited with status {status}"
            if status >= 0
            else f"it died of signal {-status} ({signal.strsignal(-status)})"
        )
        self.status = status


class CancelledError(Exception):
    """Another thread has called the wait off."""


class Child:
    def __init__(self, command: Sequence[str], cancelled: Event) -> None:
        # The lifeline closes however this process ends, SIGKILL included, and the guard then kills.
        guards_lifeline, self._lifeline = _pipe()
        self._ending, guards_ending = _pipe()
        passed, pipe = (guards_lifeline, guards_ending), subprocess.PIPE
        try:
            self._guard = subprocess.Popen(
                [sys.executable, "-I", "-S", GUARD, *map(str, passed), *command],
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                pass_fds=passed,
                process_group=0,
            )
        except BaseException:
            os.close(self._lifeline)
            os.close(self._ending)
            raise
        finally:
            os.close(guards_lifeline)
            os.close(guards_ending)
        pipes = self._guard.stdin, self._guard.stdout, self._guard.stderr
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in pipes if pipe)
        self._selector = selectors.PollSelector()
        for descriptor in (self._stdout, self._stderr, self._ending):
            self._selector.register(descriptor, selectors.EVENT_READ)
        os.set_blocking(self._stdin, False)
        self._cancelled = cancelled
        self._status: int | None = None
        self._unsent = memoryview(b"")
        self._received = bytearray()
        self._output = b""

    @property
    def output(self) -> str:
        """The end of what it printed during the last exchange."""
        return self._output.decode(errors="replace").strip()

    def exchange(self, line: bytes, timeout: float) -> bytes:
        """Sends `line`, if there is one, and returns the next line that the child sends."""
        deadline = time.monotonic() + timeout
        self._unsent, searched, self._output = memoryview(line), 0, b""
        if line:
            self._selector.register(self._stdin, selectors.EVENT_WRITE)
        while (end := self._received.find(b"\n", searched)) < 0 or self._unsent:
            searched = len(self._received) if end < 0 else end
            if len(self._received) > MAX_LINE_BYTES:
                raise ProtocolError(f"the reply is longer than {MAX_LINE_BYTES // 2**20} MiB")
            if time.monotonic() > deadline:
                raise TimeoutError(f"no reply within {timeout:g} s")
            if self._cancelled.is_set():
                raise CancelledError
            if not self._transfer() and self._status is not None:
                raise ChildDiedError(self._status)
        reply = bytes(self._received[:end])
        del self._received[: end + 1]
        return reply

    def finish(self, timeout: float) -> None:
        """Ends its input, and waits for it to exit with status 0."""
        assert self._guard.stdin
        self._guard.stdin.close()
        deadline, self._output = time.monotonic() + timeout, b""
        while self._status is None:
            if time.monotonic() > deadline:
                raise TimeoutError(f"it did not exit within {timeout:g} s")
            self._transfer()
            self._received.clear()
        if self._status:
            raise ChildDiedError(self._status)

    def close(self) -> None:
        """Kills it, and all that it started."""
        with self._guard:
            self._guard.send_signal(signal.SIGCONT)  # the backend may have stopped its whole group
            with suppress(BrokenPipeError):
                os.write(self._lifeline, b"\n")  # a fork of this process would hold the pipe open
            os.close(self._lifeline)
            os.close(self._ending)

    def _transfer(self) -> bool:
        """Waits a moment for the pipes, and says whether any was ready."""
        ready = [key.fd for key, _ in self._selector.select(POLL_SECONDS * (self._status is None))]
        for descriptor in ready:
            if descriptor == self._stdin:
                self._send()
            elif descriptor == self._ending:
                self._read_status()
            else:
                self._receive(descriptor)
        return bool(ready)

    def _send(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]
        except BrokenPipeError:  # its exit status will say why
            self._unsent = self._unsent[:0]
        if not self._unsent:
            self._selector.unregister(self._stdin)

    def _receive(self, descriptor: int) -> None:
        data = os.read(descriptor, 2**16)
        if not data:
            self._selector.unregister(descriptor)
        elif descriptor == self._stdout:
            self._received += data
        else:
            self._output = (self._output + data)[-KEPT_OUTPUT_BYTES:]

    def _read_status(self) -> None:
        self._selector.unregister(self._ending)
        text = os.read(self._ending, 2**16).decode()
        if not text:  # the guard was killed, so its last duty falls to us
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._guard.pid, signal.SIGKILL)
            self._status = self._guard.wait()
        elif text.removeprefix("-").isdigit():
            self._status = int(text)
        else:
            raise OSError(text)


def _pipe() -> list[int]:
    """One whose ends are not 0, 1 or 2, which are free if this process started with them closed."""
    ends = os.pipe()
    moved = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 3) for end in ends]
    for end in ends:
        os.close(end)
    return moved
