# It exports only C functions, through remap.pxd.
