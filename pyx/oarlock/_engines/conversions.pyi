# It exports only C functions, through conversions.pxd.
