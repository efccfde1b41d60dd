# It exports only C functions, through writes.pxd.
