"""The fast CPU engine, in compiled kernels."""
