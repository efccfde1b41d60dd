# It exports only C functions, through compaction.pxd.
