# It exports only C functions, through reduce.pxd.
