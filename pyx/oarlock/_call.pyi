# It exports only C functions, through _call.pxd.
