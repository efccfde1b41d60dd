"""The messages that a backend sends, and their reading. docs/protocol.md is the specification."""

from typing import Annotated, Any, Literal

import msgspec

from oarlock_conformance.cases.case import Case
from oarlock_conformance.worker.wire import PROTOCOL, decode, tensors_in
from oarlock_reference import PROFILES

MAX_LINE_BYTES = 40 * 2**20  # the largest case's result, in hex
MAX_LINE_VALUES = 2**21
MAX_DEPTH = 16
DEVICE_ERROR = "External"  # such as CUDA's 719, after which every call in that process fails
OUT_OF_MEMORY = ("ResourceExhausted", "OutOfMemory")


class ProtocolError(Exception):
    """A line that is not the message that was due."""


class Greeting(msgspec.Struct):
    protocol: int
    name: str
    operators: list[str]
    version: str = ""
    profile: str | None = None
    earlier_profile: str | None = None  # for a release between this one and `profile`
    versions: dict[str, str] = {}
    unsupported: dict[str, str] = {}  # operators that are not to be asked, each with the reason
    refuses_by_aborting: bool = False
    model_formats: list[Literal["json", "pdmodel"]] = []  # a converter's
    keeps_models: bool = False  # a Python backend that loads a model once, to run it often
    forms: list[Annotated[str, msgspec.Meta(pattern=r"\A[\w-]{1,40}\Z")]] = []  # a device's


class Reply(msgspec.Struct):
    """`value` is decoded. The runner makes up a `crash`, an `abort` and a `timeout`."""

    status: Literal["result", "refusal", "unsupported", "broken", "crash", "abort", "timeout"]
    id: int = 0
    value: Any = None
    message: str = ""
    category: str | None = None
    rule: str | None = None
    changed: list[str] = []


def request_for(case: Case, form: str | None = None) -> dict[str, Any]:
    optional = {"sample": case.sample, "samples": case.samples, "form": form}
    given = {name: value for name, value in optional.items() if value is not None}
    return {"call": case.call, "args": case.args} | given


def requests_for(case: Case, form: str | None = None) -> list[dict[str, Any]]:
    request = request_for(case, form)
    return [request] if case.before is None else two_calls(request, case.before)


def two_calls(request: dict[str, Any], first_args: dict[str, Any]) -> list[dict[str, Any]]:
    return [request | {"args": first_args, "of_two": 1}, request | {"of_two": 2}]


def read_greeting(line: bytes) -> Greeting:
    greeting: Greeting = _read(line, Greeting)
    if greeting.protocol != PROTOCOL:
        raise ProtocolError(f"it speaks protocol {greeting.protocol}, and this release {PROTOCOL}")
    for profile in (greeting.profile, greeting.earlier_profile):
        if profile not in (None, *PROFILES):
            raise ProtocolError(f"its profile {profile!r} is none of {', '.join(PROFILES)}")
    return greeting


def read_reply(line: bytes, number: int) -> Reply:
    reply: Reply = _read(line, Reply)
    if reply.id != number:
        raise ProtocolError(f"the reply has id {reply.id}, and the request had {number}")
    if reply.status in ("crash", "abort", "timeout"):
        raise ProtocolError(f"a reply cannot have the status {reply.status}")
    # Neither says anything of the input, whatever status the backend gives it.
    if reply.category == DEVICE_ERROR:
        return Reply("crash", message=f"the device failed ({reply.category}): {reply.message}")
    if reply.category in OUT_OF_MEMORY:
        return Reply("broken", message=f"it ran out of memory ({reply.category}): {reply.message}")
    _check_depth(reply.value)
    for key in ("cycle", "within"):  # either could ask for any memory
        if any(key in tensor for tensor in tensors_in(reply.value)):
            raise ProtocolError(f"a reply's tensor cannot have `{key}`")
    try:
        reply.value = decode(reply.value)
    except (ValueError, TypeError, KeyError, OverflowError, NotImplementedError) as error:
        raise ProtocolError(f"the reply's value is malformed: {error!r}") from None
    return reply


def _read(line: bytes, shape: type[Any]) -> Any:
    # Parsed, a value takes many times the bytes that encode it, so their number has its own limit.
    if sum(map(line.count, (b",", b"[", b"{"))) > MAX_LINE_VALUES:
        raise ProtocolError(f"the line holds more than {MAX_LINE_VALUES} values")
    try:
        return msgspec.json.decode(line, type=shape)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise ProtocolError(f"{error}, in the line {line[:200]!r}") from None


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH):
        holders = [holder for holder in level if isinstance(holder, list | dict)]
        level = [v for held in holders for v in (held.values() if isinstance(held, dict) else held)]
    if level:
        raise ProtocolError(f"the reply's value is nested more than {MAX_DEPTH} deep")
