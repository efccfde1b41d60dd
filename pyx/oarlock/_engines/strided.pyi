# It exports only C functions, through strided.pxd.
