# It exports only C functions, through lod.pxd.
