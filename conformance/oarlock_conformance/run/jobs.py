"""Shares cases among several processes of one backend, and keeps the results in order."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Self

from oarlock_conformance.cases.case import Outline
from oarlock_conformance.files import UsageError
from oarlock_conformance.run.backend import Backend, Shutdown
from oarlock_conformance.run.child import CancelledError
from oarlock_conformance.run.results import Result
from oarlock_conformance.run.runner import Runner
from oarlock_conformance.run.target import Target


class Jobs:
    def __init__(
        self,
        target: Target,
        new_runner: Callable[[Backend], Runner],
        meanwhile: Callable[[], object],
    ) -> None:
        self._target, self._new_runner = target, new_runner
        self._cancelled = Event()
        self._runners = [new_runner(Backend(target, self._cancelled, meanwhile))]
        self.first = self._runners[0]
        self.cannot_start: list[str] = []  # a device may take only so many processes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for runner in self._runners:
            runner.backend.close()

    def run(self, cases: Sequence[Outline], count: int, take: Callable[[Result], bool]) -> None:
        """Passes each result to `take`, until that returns False."""
        count = min(count, len(cases))
        if count <= 1:
            all(take(self.first.build_and_run(case)) for case in cases)
            return
        waiting: SimpleQueue[tuple[int, Outline]] = SimpleQueue()
        for entry in enumerate(cases):
            waiting.put(entry)
        done: SimpleQueue[tuple[int, Result] | Exception] = SimpleQueue()
        threads = [
            Thread(target=self._work, args=(number, waiting, done), daemon=True)
            for number in range(count)
        ]
        early: dict[int, Result] = {}  # judged before a case ahead of them
        try:
            for thread in threads:
                thread.start()
            for position in range(len(cases)):
                while position not in early:
                    if isinstance(finished := done.get(), Exception):
                        raise finished
                    early.update([finished])
                if not take(early.pop(position)):
                    return
        except KeyboardInterrupt:
            for position in sorted(early):
                take(early[position])
            raise
        finally:
            self._cancelled.set()
            for thread in filter(Thread.is_alive, threads):
                thread.join()
            self._cancelled.clear()

    def finish(self) -> Shutdown | None:
        """The worst ending of any of the processes."""
        endings = [ending for runner in self._runners if (ending := runner.backend.finish())]
        return max(endings, key=lambda ending: ending.is_fault, default=None)

    def _work(
        self,
        number: int,
        waiting: SimpleQueue[tuple[int, Outline]],
        done: SimpleQueue[tuple[int, Result] | Exception],
    ) -> None:
        try:
            with suppress(Empty, CancelledError):
                runner = self._start() if number else self.first
                while runner and not self._cancelled.is_set():
                    position, case = waiting.get_nowait()
                    done.put((position, runner.build_and_run(case)))
        except Exception as error:  # the main thread would wait for this case for ever
            done.put(error)

    def _start(self) -> Runner | None:
        try:
            runner = self._new_runner(Backend(self._target, self._cancelled))
        except UsageError as error:
            self.cannot_start.append(str(error))
            return None
        self._runners.append(runner)
        return runner
