# It exports only C functions, through _counts.pxd.
