# It exports only C functions, through indices.pxd.
