"""Functions that only reproducers run. They are copied into each script that needs them."""

import json
import subprocess
from typing import Any

import numpy as np

from oarlock_conformance.worker.wire import arrays_in, decode


def same_tensor(expected: Any, actual: Any, in_values: bool = True) -> bool:
    if not hasattr(actual, "__array__"):
        return False
    actual = np.asarray(actual)
    if (actual.dtype.name, actual.shape) != (expected.dtype.name, expected.shape):
        return False
    return not in_values or actual.astype(expected.dtype).tobytes() == expected.tobytes()


def same(expected: Any, actual: Any, in_values: bool = True) -> bool:
    if isinstance(expected, np.ndarray):
        return same_tensor(expected, actual, in_values)
    if isinstance(expected, dict) and isinstance(actual, dict) and expected.keys() == actual.keys():
        return all(same(expected[key], actual[key], in_values) for key in expected)
    if isinstance(actual, np.ndarray) and actual.dtype.kind in "iu":
        actual = actual.tolist()
    if isinstance(expected, (list, tuple)) and isinstance(actual, (list, tuple)):
        pairs = zip(expected, actual)
        return len(expected) == len(actual) and all(same(*pair, in_values) for pair in pairs)
    is_plain = isinstance(expected, (int, float, str, type(None)))
    return is_plain and np.ndim(actual) == 0 and bool(expected == actual)


def refusals_of(backend: Any) -> Any:
    refusals: Any = getattr(backend, "REFUSALS", (ValueError, RuntimeError))
    return tuple(refusals) if isinstance(refusals, (list, set)) else refusals


def tensors_of(result: Any) -> Any:
    return tuple(arrays_in(result, with_lod=False))


def outputs_of(result: Any) -> Any:
    if not isinstance(result, dict):
        return result
    for output, (shape, dtype) in zip(result["outputs"], result.get("declared") or []):
        wrong = f"{output.dtype}{list(output.shape)} is declared as {dtype}{shape}"
        assert dtype in (None, output.dtype.name), wrong
        if shape is not None:
            known = [(a, b) for a, b in zip(shape, output.shape) if isinstance(a, int) and a != -1]
            assert len(shape) == output.ndim and all(a == b for a, b in known), wrong  # noqa: PT018
    return result["outputs"]


def generated(seed: int, dtype: Any, shape: list[int], low: float, high: float) -> Any:
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind in "biu":
        return np.asarray(random.integers(int(low), int(high), shape, endpoint=True), dtype)
    return np.asarray(random.uniform(low, high, shape), dtype)


class Refusal(Exception):
    category = rule = None


class Program:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.asked = 0
        self.changed: list[str] = []
        self.exchange("")  # its greeting

    def exchange(self, line: str) -> Any:
        requests: Any = self.process.stdin
        replies: Any = self.process.stdout
        requests.write(line.encode())
        requests.flush()
        reply = replies.readline()
        assert reply, f"the program ended with status {self.process.wait()}"
        return json.loads(reply)

    def ask(self, request: dict[str, Any]) -> Any:
        self.asked += 1
        reply = self.exchange(json.dumps({"id": self.asked, **request}) + "\n")
        self.changed = reply.get("changed", [])
        assert reply["id"] == self.asked, reply
        assert reply.get("category") not in ("External", "ResourceExhausted", "OutOfMemory"), reply
        if reply["status"] == "refusal":
            refusal = Refusal(reply.get("message"))
            refusal.category, refusal.rule = reply.get("category"), reply.get("rule")
            raise refusal
        assert reply["status"] == "result", reply
        return decode(reply.get("value"))
