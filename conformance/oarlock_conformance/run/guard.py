"""Runs a command, and kills all that it started once the runner is done with it, or is gone.

    python -I -S guard.py LIFELINE ENDING COMMAND...

The first two are descriptors of pipes. A byte on LIFELINE, or its end, is the order to kill. ENDING
gets the command's exit status, or the reason that it cannot start. Every backend waits for this
script to start, so it imports little before the command runs.
"""

import ctypes
import os
import signal
import sys
import time

PR_SET_CHILD_SUBREAPER = 36
KILL_SECONDS = 5  # a process that is stuck in a driver cannot be killed


def main(lifeline: int, ending: int, command: list[str]) -> None:
    if sys.platform == "linux":
        # An orphan now becomes our child, though it has left the process group and the session.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    # The command shares our process group, and may signal all of it.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        child = os.posix_spawnp(
            command[0],
            command,
            os.environ,
            file_actions=[(os.POSIX_SPAWN_CLOSE, pipe) for pipe in (lifeline, ending)],
            setsigmask=mask,
            setsigdef=[signal.SIGPIPE, signal.SIGXFSZ],  # which Python ignores
        )
    except (OSError, ValueError) as error:
        os.write(ending, str(error).encode(errors="backslashreplace"))
        return
    os.closerange(0, 3)

    import threading

    reaper = threading.Thread(target=_reap, args=(child, ending), daemon=True)
    reaper.start()
    os.read(lifeline, 1)
    deadline = time.monotonic() + KILL_SECONDS
    while reaper.is_alive() and time.monotonic() < deadline:
        for pid in _children() if sys.platform == "linux" else [child]:
            try:
                os.kill(pid, signal.SIGKILL)  # its children are then ours, for the next round
            except OSError:  # it has ended, or is not ours to kill
                continue
        reaper.join(0.01)
    os.killpg(0, signal.SIGKILL)


def _reap(child: int, ending: int) -> None:
    """Returns when no descendant is left."""
    while True:
        try:
            pid, status = os.wait()
            if pid == child:
                os.write(ending, b"%d" % os.waitstatus_to_exitcode(status))
        except BrokenPipeError:  # the runner is gone
            continue
        except ChildProcessError:
            return


def _children() -> list[int]:
    children = []
    for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        try:
            with open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123
                parent = int(stat.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):  # it has ended
            continue
        if parent == os.getpid():
            children.append(int(pid))
    return children


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
