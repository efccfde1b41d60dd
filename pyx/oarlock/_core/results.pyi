# It exports only C functions, through results.pxd.
