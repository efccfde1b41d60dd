"""Finds a backend's own words in what it raised or printed."""

import re
from functools import lru_cache

from oarlock_conformance.worker.wire import DTYPES

MAX_WORDS = 240  # characters
OUTPUT = ". Its last output:\n"
COLOUR = re.compile(r"\\x1b\[[0-9;]*m")
ALARM = re.compile(r"error|fatal|fail|abort|assert|corrupt|invalid|free|panic", re.IGNORECASE)
# What Python, glog and Paddle print for any signal. None of it is about the cause.
STACK_DUMP = re.compile(r"^(Fatal Python error:|-{20}|\*\*\* Aborted at)", re.MULTILINE)
# Where in the backend's own source an error was raised, and what it passed through.
WHEREABOUTS = re.compile(
    r"\(at \S+:\d+\)|\[operator < .*? > error\]|\[Hint: .*?\.\]|Exception from \S+:\d+:?"
    r"|Check '.*?' failed at \S+:\d+:?|(?<!\S)\S+\.(cc|cpp|h|hpp):\d+|PaddleRefusalError: "
    r"|While validating node '.*?'( with friendly_name '.*?')?:|FrontEnd API failed with \w+:"
    r"|\[ONNXRuntimeError\] : \d+ : \w+ :"
)
DTYPE = re.compile(rf"\b({'|'.join(DTYPES)}|float|double|bf16|[fiu](8|16|32|64))(_t)?\b", re.I)
NUMBER = re.compile(r"0x[0-9a-f]+|[-+]?\d+(\.\d*)?(e[-+]?\d+)?L?|-?\b(nan|inf|newaxis)\b|\?")
NUMBERS = re.compile(r"[(\[{][#,\s.x]*[)\]}]|#([,\s]+#)+")


def exception_in(traceback: str) -> str:
    """The lines after the last frame."""
    _, frames, rest = traceback.rpartition('\n  File "')
    found = re.search(r"^\S", rest.partition("\n")[2], re.MULTILINE)
    return found.string[found.start() :] if frames and found else traceback


def death_in(message: str) -> str:
    """How a process ended, and the last thing that it complained of."""
    ending, _, output = message.partition(OUTPUT)
    lines = STACK_DUMP.split(COLOUR.sub("", output))[0].splitlines()
    alarms = [line.strip() for line in lines if ALARM.search(line)]
    ending = ending.removeprefix("it aborted on valid input: ").partition("\n")[0]
    return f"{ending}: {alarms[-1]}" if alarms else ending


def gist(message: str) -> str:
    """On one line, and short."""
    text = _own_words(message)
    half = MAX_WORDS // 2
    return text if len(text) <= MAX_WORDS else f"{text[:half]} ... {text[-half:]}"


@lru_cache(2**12)
def without_numbers(message: str) -> str:
    """What stays the same from one input to the next."""
    text = _own_words(message)
    return NUMBERS.sub("#", NUMBERS.sub("#", NUMBER.sub("#", DTYPE.sub("#", text))))


def _own_words(message: str) -> str:
    return " ".join(WHEREABOUTS.sub("", COLOUR.sub("", message)).split())
