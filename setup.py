"""Compiles the kernels. OARLOCK_BUILD picks one of the builds that docs/assurance.md describes."""

import gc
import os
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = ["-O1", "-DOARLOCK_CHECKED=1"]
BUILDS = {
    "release": ["-O3", "-g0"],
    "checked": CHECKED,
    "sanitized": [
        *CHECKED,
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover=all",
        "-fno-omit-frame-pointer",
        "-fno-wrapv",  # Python's own flags would hide signed overflow from UBSan
    ],
    "threads": ["-O1", "-fsanitize=thread"],
    "coverage": ["-O0", "--coverage", "-fprofile-update=atomic"],
}
FLAGS = [
    "-ffp-contract=off",  # a fused product and sum would round otherwise on other CPUs
    "-fno-builtin-memset",  # GCC's own is a string instruction: a tenth of a tiny call to start
    "-Wno-unused-function",
    "-Werror=implicit-function-declaration",  # or the module would build, and fail on import
]
build = os.environ.get("OARLOCK_BUILD", "release")
if build not in BUILDS:
    raise SystemExit(f"OARLOCK_BUILD is {build!r}; choose from {', '.join(BUILDS)}")
checks_bounds = build in ("checked", "sanitized")

package = Path("pyx/oarlock")
extensions = [
    Extension(
        ".".join(source.with_suffix("").parts[1:]),
        [str(source)],
        depends=[str(header) for header in package.rglob("*.h")],
        include_dirs=[np.get_include(), str(package / "_core"), str(package / "_engines")],
        define_macros=[
            ("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION"),
            ("NPY_TARGET_VERSION", "NPY_1_25_API_VERSION"),  # that of 1.26, whichever builds it
        ],
        libraries=["m"],
        extra_compile_args=[*BUILDS[build], *FLAGS],
        extra_link_args=BUILDS[build],
    )
    for source in sorted(package.rglob("*.pyx"))
]

directives = {
    "language_level": 3,
    "boundscheck": checks_bounds,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    # Built-in functions that carry their signatures. Cython's own function type would be compiled
    # again into every module.
    "binding": False,
    "embedsignature": True,
    "embedsignature.format": "clinic",
    "freethreading_compatible": True,
}

if __name__ == "__main__":  # the processes that run Cython may import this file
    gc.set_threshold(1_000_000)  # which takes a quarter off Cython's time
    setup(
        ext_modules=cythonize(
            extensions,
            include_path=["pyx"],
            build_dir="build/checked/cython" if checks_bounds else "build/cython",
            c_line_in_traceback=False,
            compiler_directives=directives,
            nthreads=os.cpu_count(),
        ),
        options={
            "build": {"build_base": f"build/{build}"},
            "build_ext": {"parallel": os.cpu_count()},
        },
    )
