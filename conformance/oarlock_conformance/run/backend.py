"""A backend as the runner sees it: a program that is asked cases, and restarted when it dies."""

import json
import re
import signal
from collections.abc import Callable, Sequence
from threading import Event
from typing import Any, NamedTuple, Self

from oarlock_conformance.cases.case import GRAPH, Case, accepting_either
from oarlock_conformance.cases.plainest import PLAINEST_ID
from oarlock_conformance.describe import one_line, printable
from oarlock_conformance.files import UsageError
from oarlock_conformance.run.child import Child, ChildDiedError
from oarlock_conformance.run.protocol import (
    Greeting,
    ProtocolError,
    Reply,
    read_greeting,
    read_reply,
    requests_for,
)
from oarlock_conformance.run.target import DEFAULT_TIMEOUT, Target
from oarlock_conformance.worker.load import MODEL_MAKER
from oarlock_conformance.worker.offer import MODEL_FORMATS, forms_of

GREETING_TIMEOUT = 120.0  # a framework's first import can take this long
EXIT_TIMEOUT = 10.0  # for a backend to release its device, and flush its own logs
SHOWN_OUTPUT = 3000
ABORTED = (-signal.SIGABRT, 128 + signal.SIGABRT)  # the second is how a wrapping shell says it
# The C library, a sanitizer and a failed allocation abort too, and none of them is refusing.
MEMORY_FAULT = (
    r"(?:[mc]alloc\w*|realloc|free|munmap_chunk|mremap_chunk)\(\): |double free|malloc: \*\*\*"
    r"|corrupted (?:size|double-linked)|Fatal glibc error|malloc\.c:\d+|\*\*\* .* detected \*\*\*"
    r"|\wSanitizer|bad_alloc|memory allocation of \d+ bytes failed|[Oo]ut of memory"
)


class UnrepeatedCrash(Reply, kw_only=True):
    """A crash that did not recur when its case was asked alone."""

    alone: Reply
    suspects: list[str]  # the cases that ran before it in the process that died


class Earlier(NamedTuple):
    """The cases that a process was asked before some point. The list is shared, and grows."""

    asked: list[str]
    length: int

    def ids(self) -> list[str]:
        return [id_ for id_ in dict.fromkeys(self.asked[: self.length]) if id_ != PLAINEST_ID]


class Shutdown(NamedTuple):
    """How a backend's process ended, if not as it should."""

    text: str
    is_fault: bool


class Backend:
    def __init__(
        self,
        target: Target,
        cancelled: Event | None = None,
        meanwhile: Callable[[], object] | None = None,
        with_paddle: bool = False,
    ) -> None:
        """`cancelled` ends any wait for the process. `meanwhile` is called while that starts.

        `with_paddle` starts the maker of models at the same time.
        """
        self.target = target
        self._cancelled = cancelled or Event()
        self._child: Child | None = None
        self._asked = 0
        self.cannot_restart = ""
        self._history: list[str] = []  # the cases that this process has been asked
        self._maker: Backend | None = None
        self.greeting = self._start(self.model_maker if with_paddle else meanwhile)
        self.name = one_line(target.backend or self.greeting.name)
        self.forms = self._chosen_forms()
        is_converter = self.greeting.model_formats and target.backend != MODEL_MAKER
        self.paddle = self.model_maker() if is_converter else None  # which marks a converter
        default = self.paddle.profile if self.paddle else "original"
        self.profile: str = target.profile or self.greeting.profile or default
        # A profile that is asked for is the only one.
        own = self.paddle if self.paddle and not self.greeting.profile else self
        self.earlier_profile: str | None = None if target.profile else own.greeting.earlier_profile

    @property
    def is_device(self) -> bool:
        return bool(self.greeting.forms) or ":" in self.target.backend

    @property
    def earlier(self) -> Earlier:
        return Earlier(self._history, len(self._history))

    @property
    def takes_models(self) -> bool:
        """A converter does, and so does Paddle on any device."""
        return bool(self.paddle) or self.greeting.keeps_models

    @property
    def takes_graphs(self) -> bool:
        """A graph has none of a device's forms, so choosing among those leaves it out."""
        return bool(self.paddle) or (self.takes_models and not self.target.forms)

    @property
    def model_forms(self) -> list[str]:
        return self.forms if self.paddle else forms_of(MODEL_FORMATS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type:
            self.close()
        else:
            self.finish()

    def close(self) -> None:
        """Kills its processes. The next case would get new ones."""
        self.kill()
        if self._maker:
            self._maker.close()

    def kill(self) -> None:
        """Only its own process, and not the one that saves its models."""
        child, self._child, self._history = self._child, None, []
        if child:
            child.close()

    def finish(self) -> Shutdown | None:
        """Lets its process exit, which is when a damaged heap often shows."""
        try:
            if self._child:
                self._child.finish(min(self.target.timeout, EXIT_TIMEOUT))
        except ChildDiedError as error:
            text = f"{self.name} died at shutdown, after its last case: {self._give_up(error)}"
            return Shutdown(printable(text), is_fault=True)
        except TimeoutError as error:
            return Shutdown(f"{self.name} was killed after its last case: {error}", is_fault=False)
        finally:
            self.close()
        return None

    def why_unsupported(self, op: str, call: str) -> str | None:
        """The reason that this call is not sent to the backend, if there is one."""
        if op in self.greeting.unsupported:
            return self.greeting.unsupported[op]
        if self.paddle:
            if op not in self.paddle.greeting.operators:
                return "no model of this operator is made"
            is_claimed = op in (self.greeting.operators or [op])
            return None if is_claimed else "it is not among the converter's operators"
        if call == GRAPH:
            if not self.takes_models:
                return "the backend takes no models, and so no graph"
            call = op
        if call not in self.greeting.operators:
            return f"the backend does not have {'this operator' if call == op else call}"
        return None

    def widened(self, case: Case) -> Case:
        """For a release between two profiles, the case that accepts the outcomes of both."""
        if not self.earlier_profile:
            return case
        return accepting_either(case, self.profile, self.earlier_profile)

    def ask(self, case: Case, form: str | None = None) -> Reply:
        if reason := self.why_unsupported(case.op, case.call):
            return Reply("unsupported", message=reason)
        return self.send(case.id, *requests_for(case, form))

    def send(self, case_id: str, *requests: dict[str, Any]) -> Reply:
        """A process that dies may owe that to an earlier case, so a new one is asked too."""
        earlier = self.earlier
        reply = self._send_in_turn(case_id, requests)
        if reply.status not in ("crash", "abort") or not earlier.length:
            return reply
        again = self._send_in_turn(case_id, requests)
        if self.cannot_restart:  # so an abort cannot be shown to be this case's refusal
            return Reply("crash", message=reply.message)
        if again.status in ("crash", reply.status):
            return again
        self.kill()  # whatever this case did to the new process, the next is not to suffer it
        return UnrepeatedCrash("crash", message=reply.message, alone=again, suspects=earlier.ids())

    def _send_in_turn(self, case_id: str, requests: Sequence[dict[str, Any]]) -> Reply:
        """The last reply, or the first that is no result."""
        for request in requests:
            if (reply := self.send_once(case_id, request)).status != "result":
                break
        return reply

    def send_once(self, case_id: str, request: dict[str, Any]) -> Reply:
        if not self._child and not self.cannot_restart:
            try:
                self._start()
            except UsageError as error:
                self.cannot_restart = str(error)
        if not self._child:
            return Reply("broken", message=self.cannot_restart)
        self._asked += 1
        self._history.append(case_id)
        line = json.dumps({"id": self._asked, **request}).encode() + b"\n"
        try:
            reply = read_reply(self._child.exchange(line, self.target.timeout), self._asked)
        except ChildDiedError as error:
            is_refusal = (
                self.greeting.refuses_by_aborting
                and error.status in ABORTED
                and not re.search(MEMORY_FAULT, self._child.output)
            )
            return Reply("abort" if is_refusal else "crash", message=self._give_up(error))
        except TimeoutError as error:
            return Reply("timeout", message=self._give_up(error))
        except ProtocolError as error:
            return Reply("broken", message=self._give_up(error))
        except BaseException:  # its reply would be taken for that of the next case
            self.kill()
            raise
        if reply.status == "crash":  # the process lives, but its device is lost
            self.kill()
        return reply

    def _start(self, meanwhile: Callable[[], object] | None = None) -> Greeting:
        try:
            self._child = Child(self.target.argv(), self._cancelled)
            if meanwhile:
                meanwhile()
            return read_greeting(self._child.exchange(self.target.introduction(), GREETING_TIMEOUT))
        except (OSError, ValueError, ChildDiedError, ProtocolError) as error:
            name = self.target.backend or self.target.command
            reason = self._give_up(error)
            self.close()
            raise UsageError(f"{name} cannot start: {reason}") from None
        except BaseException:
            self.close()
            raise

    def _chosen_forms(self) -> list[str]:
        forms = forms_of(self.greeting.model_formats) or self.greeting.forms
        if unknown := [form for form in self.target.forms if form not in forms]:
            self.close()
            has = f"choose from {', '.join(forms)}" if forms else "only a converter or a device has"
            raise UsageError(f"{self.name} has no form {unknown[0]!r}; {has}")
        return [form for form in forms if form in (self.target.forms or forms)]

    def model_maker(self) -> "Backend":
        """Paddle on the CPU, in a process of its own."""
        python = self.target.paddle_python or self.target.python
        timeout = max(self.target.timeout, DEFAULT_TIMEOUT)  # a short one is meant for the backend
        try:
            target = Target(MODEL_MAKER, python, timeout=timeout)
            self._maker = self._maker or Backend(target, self._cancelled)
        except BaseException:
            self.kill()
            raise
        return self._maker

    def _give_up(self, error: Exception) -> str:
        output = self._child.output[-SHOWN_OUTPUT:] if self._child else ""
        self.kill()
        return f"{error}. Its last output:\n{output}" if output else str(error)
