# It exports only C functions, through search.pxd.
