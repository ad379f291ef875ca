"""Provides the kernels: the inner loops, written in Python and compiled to machine code.

numba compiles each on first use. Later runs load the cached code, and do not import numba.
"""

from vnner.kernels.machine_code import Kernel

# Kernels and their callers must agree on these constants.
TILE_ROWS = 6  # rows that a float product computes together, in 12 of AVX2's 16 registers
LANES = 16  # numbers in a vector
PANEL = 64  # columns of a packed integer matrix whose sums are kept in registers together
STATE_SCALE, ZERO_POINT = 127, 128  # an LSTM state h is held as the byte 127 × h + 128
GATE_SCALE = 1024  # the integer that stands for 1.0 in a gate table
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
convolve = Kernel("inference", "convolve")
input_gates = Kernel("inference", "input_gates")
run_lstm = Kernel("inference", "run_lstm")
lstm_forward = Kernel("recurrence", "lstm_forward")
lstm_backward = Kernel("recurrence", "lstm_backward")
best_spans = Kernel("crf", "best_spans")
span_probabilities = Kernel("crf", "span_probabilities")
forward_backward = Kernel("crf", "forward_backward")
