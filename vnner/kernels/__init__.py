"""The per-token arithmetic: Python that numba compiles, called here without importing numba."""

from vnner.kernels.machine_code import Kernel

# The fixed-point formats that kernels and their callers agree on.
LANES = 16  # columns in one panel of a packed matrix
INPUT_SCALE = 4096  # the integer for 1 in what a matrix multiplies
GATE_SCALE = 1024  # the integer for 1 in the gate table

assign_rows = Kernel("words", "assign_rows")
hash_spans = Kernel("words", "hash_spans")
convolve = Kernel("network", "convolve")
input_gates = Kernel("network", "input_gates")
run_lstm = Kernel("network", "run_lstm")
decode = Kernel("crf", "decode")
expect = Kernel("crf", "expect")
