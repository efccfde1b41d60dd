# It exports only C functions, through segments.pxd.
