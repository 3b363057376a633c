"""The network of `policy` and `champion`, as kernels: what it reads of a position, and its layers."""
