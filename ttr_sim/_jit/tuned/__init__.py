"""Compiling with Numba's internals, which is several times quicker and gives faster code.

Before adding a version to `KNOWN_NUMBA`, run the tests with it.
"""
