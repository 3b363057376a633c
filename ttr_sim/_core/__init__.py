"""The rules, written once: Numba kernels over NumPy records. Comments cite docs/rules.md by ruling."""
