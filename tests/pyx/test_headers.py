import subprocess
import sys
from pathlib import Path

import pytest

PAGES = Path(__file__).parents[2] / "pyx" / "oarlock" / "_core" / "pages.h"


@pytest.mark.skipif(sys.platform != "linux", reason="it is about glibc")
def test_the_system_calls_compile_without_madv_free_as_on_glibc_2_17(write):
    source = write("old.c", f'#include <sys/mman.h>\n#undef MADV_FREE\n#include "{PAGES}"\n')
    subprocess.run(["cc", "-fsyntax-only", source], check=True)
