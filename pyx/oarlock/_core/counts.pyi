# It exports only C functions, through counts.pxd.
