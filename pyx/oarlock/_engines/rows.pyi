# It exports only C functions, through rows.pxd.
