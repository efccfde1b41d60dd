# It exports only C functions, through along.pxd.
