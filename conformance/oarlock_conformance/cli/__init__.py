"""The `oarlock` command."""

import gc
import io
import signal
import sys
from collections.abc import Sequence

from oarlock_conformance.cli.parser import parse
from oarlock_conformance.describe import printable
from oarlock_conformance.files import UsageError, as_usage_error


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a case's accents
    gc.set_threshold(50_000)  # cases are many small objects with no cycles: a fifth of the time
    try:
        command = parse(argv)
        return command.run()
    except (UsageError, MemoryError) as error:
        print(f"oarlock: {printable(str(as_usage_error(error)))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
