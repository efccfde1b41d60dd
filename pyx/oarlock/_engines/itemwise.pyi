# It exports only C functions, through itemwise.pxd.
