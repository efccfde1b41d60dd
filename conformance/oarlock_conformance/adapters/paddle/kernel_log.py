"""Which kernels Paddle chose for a call, and for which place. Only its log tells.

Standard error goes through a second process, which runs this file. That holds the log's lines back
and passes the rest on, so a kernel's last words still arrive when it kills the first process.
"""

from __future__ import annotations

import ctypes
import json
import os
import re
import subprocess
import sys
from typing import NamedTuple

# Those of Paddle's source files that choose a kernel: eagerly, in a legacy program, and in PIR.
LOGGED = (
    "*api",
    "*api_base",
    "prepared_operator",
    "operator",
    "interpreter_util",
    "*_to_kernel_pass",
    "data_transform",
    "tensor_method",
)
LEVEL = 8
LOG_LINE = re.compile(rb"I\d{4} [\d:.]+ +\d+ \w+\.cc:\d+\] ")
REQUEST = b"\0which kernels?\n"
KEY = r"[(\[](?P<place>\w+), [\w()]+, (?P<dtype>\w+)[)\]]"
CHOICES = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        rf"API kernel key: {KEY}\n(?P<name>\w+) kernel: (?P<definition>\{{.*?\}})",
        rf"kernel name: (?P<name>\w+) \| kernel key: {KEY} \| kernel: (?P<definition>\{{.*?\}})",
        rf"\[(?P<name>\w+)\] selected kernel\(is_valid: 1 \): {KEY}(?P<definition>)",
    )
]
# Paddle logs no key for these two. It runs each on the tensor's own place, or fails.
ANNOUNCED = {"Trans2Contiguous": "contiguous", "or dst tensor is not contiguous": "strided_copy"}


class Choice(NamedTuple):
    name: str
    place: str | None  # None for the tensor's own, as with the dtype
    dtype: str | None
    definition: str  # the places and layouts of its arguments, where the log has them


class KernelLog:
    def __init__(self, library: str) -> None:
        """`library` is Paddle's, which holds glog. No operator may have run yet."""
        # glog's SetVLOGLevel. Set through GLOG_vmodule, Paddle 3 would free the text twice at exit.
        set_level = ctypes.CDLL(library)._ZN6google12SetVLOGLevelEPKci
        for pattern in LOGGED:
            set_level(pattern.encode(), LEVEL)
        command = [sys.executable, "-I", "-S", __file__]
        self._reader = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._reader.stdin
        os.dup2(self._reader.stdin.fileno(), 2)

    def take(self) -> list[Choice]:
        """The choices since the last call."""
        assert self._reader.stdout
        os.write(2, REQUEST)
        text = json.loads(self._reader.stdout.readline())
        keyed = [Choice(**found.groupdict()) for each in CHOICES for found in each.finditer(text)]
        return keyed + [
            Choice(ANNOUNCED[words], None, None, "") for words in ANNOUNCED if words in text
        ]


def _hold_back_the_log() -> None:
    held: list[bytes] = []
    for line in sys.stdin.buffer:
        if line.endswith(REQUEST):
            print(json.dumps(b"".join(held).decode(errors="replace")), flush=True)
            os.write(2, line[: -len(REQUEST)])
            held.clear()
        elif start := LOG_LINE.match(line):
            held.append(line[start.end() :])
        elif held and b"kernel: {" in held[-1] and b"}" not in held[-1].partition(b"kernel: {")[2]:
            held[-1] += line
        else:
            os.write(2, line)


if __name__ == "__main__":
    _hold_back_the_log()
