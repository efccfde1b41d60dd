# It exports only C functions, through windows.pxd.
