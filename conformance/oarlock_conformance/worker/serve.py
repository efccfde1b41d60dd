"""Greets the runner, then answers one request a line by calling the backend."""

from __future__ import annotations

import inspect
import json
import platform
import sys
import traceback
from functools import partial
from typing import IO, Any

import numpy as np

from oarlock_conformance.worker.load import RECORDS, LoadError, load_backend
from oarlock_conformance.worker.model_runs import ModelRuns
from oarlock_conformance.worker.offer import (
    LOAD_MODEL,
    RUN_MODEL,
    declined_operators,
    functions_of,
    model_formats,
)
from oarlock_conformance.worker.watching import Kept, Surroundings
from oarlock_conformance.worker.wire import PROTOCOL, decode, encode, has_lod

# Running out of stack or memory is no refusal, whatever REFUSALS says. The last is a RuntimeError
# in torch.
EXHAUSTED = ("RecursionError", "MemoryError", "OutOfMemoryError")

_first_call: dict[str, Any] = {}  # what the second of a case's two calls needs of the first


def serve(requests: IO[bytes], replies: IO[bytes], spec: str, profile: str = "") -> None:
    def send(message: dict[str, Any]) -> None:
        replies.write(json.dumps(message).encode() + b"\n")
        replies.flush()

    try:
        backend = load_backend(spec, json.loads(requests.readline()))
        hello = greeting(backend, spec)
    except LoadError as error:
        sys.exit(str(error))
    if profile and hasattr(backend, "for_profile"):
        backend = backend.for_profile(profile)
    send(hello)
    runs = ModelRuns(backend)
    for request in map(json.loads, requests):
        send(answer(runs if "by_files" in request else backend, request))


def greeting(backend: Any, name: str) -> dict[str, Any]:
    versions = {"python": platform.python_version(), "numpy": np.__version__}
    versions.update(getattr(backend, "VERSIONS", {}))
    return {
        "protocol": PROTOCOL,
        "name": _text(name),
        "version": _text(getattr(backend, "__version__", "")),
        **({"profile": backend.PROFILE} if hasattr(backend, "PROFILE") else {}),
        "earlier_profile": getattr(backend, "EARLIER_PROFILE", None),
        "forms": list(getattr(backend, "OARLOCK_FORMS", [])),
        "model_formats": model_formats(backend),
        "keeps_models": hasattr(backend, LOAD_MODEL),
        "operators": functions_of(backend),
        "unsupported": declined_operators(backend),
        "refuses_by_aborting": getattr(backend, "REFUSES_BY_ABORTING", False),
        "versions": {package: _text(version) for package, version in versions.items()},
    }


def answer(backend: Any, request: dict[str, Any]) -> dict[str, Any]:
    if "form" in request:
        backend.use_form(request["form"])
    function = getattr(backend, request["call"], None)
    first = _first_call.copy() if request.get("of_two") == 2 else {}
    _first_call.clear()
    loads = request["call"] == RUN_MODEL and hasattr(backend, LOAD_MODEL)
    if loads and (function is None or "of_two" in request):
        function = partial(_load_and_run, backend, first.get("loaded", {}))
    if function is None:
        reason = f"the backend does not have {request['call']}"
        return {"id": request["id"], "status": "unsupported", "message": reason}
    try:
        args = decode({"map": request["args"]})  # in one call, since two may be one object
    except NotImplementedError as error:  # a dtype that this Python lacks
        return {"id": request["id"], "status": "unsupported", "message": _text(error)}
    if not getattr(backend, "TAKES_LOD", True) and _is_dense(request["call"]) and has_lod(args):
        return {"id": request["id"], "status": "unsupported", "message": "the backend has no LoD"}
    before = {name: encode(value) for name, value in args.items()}
    surroundings = Surroundings(args)
    try:
        result = function(*args.values()) if request["call"] == RUN_MODEL else function(**args)
        reply = {"status": "result", "value": encode(_as_asked(result, request))}
        if request.get("of_two") == 1:
            _first_call["kept"] = Kept(args, result)
    except Exception as error:
        refusals = getattr(backend, "REFUSALS", (ValueError, RuntimeError))
        reply = _mismatch(error, function, request) or _explain(error, refusals)
    except SystemExit as error:
        if request["call"] != RUN_MODEL:
            raise
        # A converter is often a command at heart, which exits where a library would raise.
        reply = {"status": "refusal", "message": _text(f"{error!r}: {error.__context__ or ''}")}
    changed = [name for name, value in args.items() if encode(value) != before[name]]
    changed += surroundings.changed() + (first["kept"].changed() if "kept" in first else [])
    return {"id": request["id"], **reply, "changed": changed}


def _is_dense(call: str) -> bool:
    return call not in RECORDS or bool(RECORDS[call]["lod_argument"])


def _load_and_run(backend: Any, loaded: dict[str, Any], model: str, feed: dict[str, Any]) -> Any:
    run = loaded.get(model) or getattr(backend, LOAD_MODEL)(model)
    _first_call["loaded"] = {model: run}
    return run(feed)


def _as_asked(result: Any, request: dict[str, Any]) -> Any:
    """Samples travel in place of a result of gigabytes."""
    tensors = result if isinstance(result, (tuple, list)) else [result]
    if "samples" in request:  # one tensor too many is enough to show that there are more
        return list(map(sampled, tensors, [*request["samples"], []]))
    return sampled(tensors[0], request["sample"]) if "sample" in request else result


def sampled(value: Any, positions: list[int]) -> dict[str, Any]:
    tensor = np.asarray(value)
    items = tensor.flat[[position for position in positions if position < tensor.size]]
    return {"shape": list(tensor.shape), "items": items}


def _mismatch(error: Exception, function: Any, request: dict[str, Any]) -> dict[str, Any] | None:
    """A function that cannot take the arguments has refused nothing, whatever REFUSALS says."""
    if not isinstance(error, TypeError) or request["call"] == RUN_MODEL:
        return None
    try:
        inspect.signature(function).bind(**request["args"])
    except TypeError as cause:
        message = (
            f"If {request['call']} is only a helper, list the backend's OPERATORS.\n"
            f"{request['call']} does not take ({', '.join(request['args'])}): {cause}"
        )
        return {"status": "broken", "message": _text(message)}
    except ValueError:  # a compiled one need not have a signature
        pass
    return None


def _explain(error: Exception, refusals: Any) -> dict[str, Any]:
    refusals = tuple(refusals) if isinstance(refusals, (list, set)) else refusals
    labels = {
        label: _text(getattr(error, label))
        for label in ("category", "rule")
        if getattr(error, label, None)
    }
    if isinstance(error, NotImplementedError) and "category" not in labels:
        return {"status": "unsupported", "message": _text(error)}
    is_exhausted = any(kind.__name__ in EXHAUSTED for kind in type(error).__mro__)
    if isinstance(error, refusals) and not is_exhausted:
        return {"status": "refusal", "message": _text(f"{type(error).__name__}: {error}"), **labels}
    assert error.__traceback__
    lines = traceback.format_exception(type(error), error, error.__traceback__.tb_next)
    if type(error).__module__ != "builtins" and not is_exhausted:
        lines.insert(
            0, f"If {type(error).__name__} is how it refuses input, list it in REFUSALS.\n"
        )
    return {"status": "broken", "message": _text("".join(lines).rstrip()), **labels}


def _text(value: Any) -> str:
    """Text that is valid Unicode, which a Python string need not be."""
    return str(value).encode(errors="backslashreplace").decode()
