"""Importing this lets threadpoolctl list and limit the kernels' threads."""

from pathlib import Path

from threadpoolctl import LibController, register

from oarlock import __version__
from oarlock._core import threads


class Controller(LibController):  # type: ignore[misc]
    user_api = internal_api = "oarlock"
    filename_prefixes = (Path(threads.__file__).name.lower(),)
    check_symbols = ("oarlock_threads",)

    def get_num_threads(self) -> int:
        return threads.get_num_threads()

    def set_num_threads(self, num_threads: int) -> None:
        # The end of a limit sets the old number again, which must go on following the affinity.
        threads.set_num_threads(None)
        if num_threads != threads.get_num_threads():
            threads.set_num_threads(max(1, min(num_threads, 64)))

    def get_version(self) -> str:
        return __version__


register(Controller)
