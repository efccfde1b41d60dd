"""Lets a signal end a run's work, but not the writing of what it found."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
ECHO_SECONDS = 2  # `timeout` and shells send one signal twice


class Interrupts:
    def __init__(self) -> None:
        self.received: signal.Signals | None = None
        self._received_at = 0.0
        self._is_allowed = False

    def __enter__(self) -> Self:
        # One that is ignored, as under `nohup`, stays so.
        heard = [number for number in SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
        self._previous = {number: signal.signal(number, self._receive) for number in heard}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    @contextmanager
    def allowed(self) -> Iterator[None]:
        """Inside, the first signal raises KeyboardInterrupt. Outside, it is only noted."""
        self._is_allowed = True
        try:
            if self.received:
                raise KeyboardInterrupt
            yield
        finally:
            self._is_allowed = False

    @property
    def reason(self) -> str:
        return f"it was stopped by {(self.received or signal.SIGINT).name}"

    @property
    def status(self) -> int:
        """The exit status that a shell gives for the signal, or 0 if there was none."""
        return 128 + self.received if self.received else 0

    def _receive(self, number: int, _: object) -> None:
        if not self.received:
            self.received, self._received_at = signal.Signals(number), time.monotonic()
            if self._is_allowed:
                raise KeyboardInterrupt
        elif time.monotonic() > self._received_at + ECHO_SECONDS:  # someone will wait no longer
            raise KeyboardInterrupt
