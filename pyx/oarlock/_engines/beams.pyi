# It exports only C functions, through beams.pxd.
