"""Shards of work on threads or on Dask, within a memory budget, and the compiler for kernels.

The data fixes the shards and BLAS is held to one thread, so no result depends on the pool's size.
"""
