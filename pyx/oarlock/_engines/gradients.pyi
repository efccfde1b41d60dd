# It exports only C functions, through gradients.pxd.
