"""Compiled kernels. numba compiles each on first use, and later calls do not import numba."""

from vnner.kernels.machine_code import Kernel

# The formats that kernels and their callers agree on.
TILE_ROWS = 6  # of a product in floats: with AVX2, their sums fill 12 of the 16 registers
LANES = 16  # numbers in a vector
PANEL = 64  # columns of a packed integer matrix whose sums are kept in registers together
INPUT_SCALE = 4096  # the integer for 1 in what a matrix multiplies
GATE_SCALE = 1024  # the integer for 1 in a gate table
IMPOSSIBLE = -1e30  # the score of a tag or a transition that does not exist
KEY_MULTIPLIER = 0x9E3779B97F4A7C15  # a phrase's key is key(all but its last unit) × this + key(it)
LONGEST_PHRASE = 4  # units
ALONE, FIRST, INSIDE, LAST = PLACES = range(4)  # where a unit stands in its phrase

assign_rows = Kernel("words", "assign_rows")
hash_spans = Kernel("words", "hash_spans")
index_keys = Kernel("phrases", "index_keys")
segment = Kernel("phrases", "segment")
key_prefixes = Kernel("phrases", "key_prefixes")
match_phrases = Kernel("phrases", "match_phrases")
keep_fitting = Kernel("overlaps", "keep_fitting")
convolve = Kernel("network", "convolve")
input_gates = Kernel("network", "input_gates")
run_lstm = Kernel("network", "run_lstm")
lstm_forward = Kernel("recurrence", "lstm_forward")
lstm_backward = Kernel("recurrence", "lstm_backward")
best_spans = Kernel("crf", "best_spans")
span_probabilities = Kernel("crf", "span_probabilities")
forward_backward = Kernel("crf", "forward_backward")
