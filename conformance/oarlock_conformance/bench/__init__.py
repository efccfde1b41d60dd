"""`oarlock bench`: the kernels against their peers, timed by pytest-benchmark."""
