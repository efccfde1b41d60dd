# It exports only C functions, through joining.pxd.
