"""Computes the network's forward pass for tagging.

Matrix products are in 8-bit or 16-bit integers, which are fast and exact. So a sentence's result is
the same to the last bit, whatever else is in the batch.

Widths are padded with zeros to whole vectors, and the columns of a matrix to whole panels.
"""

import numpy as np

from vnner.kernels import GATE_SCALE, LANES, PANEL, STATE_SCALE, ZERO_POINT
from vnner.kernels.compiler import Array, compiled
from vnner.kernels.lanes import (
    Vector,
    add_products,
    astype,
    full,
    load,
    load_panel,
    prefetch,
    store,
)
from vnner.kernels.processor import processor

f32 = np.float32

# The sums of one row fill half of AVX2's registers. AVX-512 has room for two, which share loads.
_TILE_ROWS = 2 if "+avx512bw" in processor()[1] else 1


@compiled
def tanh(x: Vector) -> Vector:
    """Computes tanh of a vector or a number, by a Padé approximation that is good to 1e-4."""
    x = min(max(x, f32(-4.97)), f32(4.97))
    square = x * x
    above = x * (f32(135135) + square * (f32(17325) + square * (f32(378) + square)))
    return above / (f32(135135) + square * (f32(62370) + square * (f32(3150) + square * f32(28))))


@compiled
def _multiply(
    inputs: Array, first: int, count: int, matrix: Array, offsets: Array, out: Array
) -> None:
    """Computes out[:count] = offsets + inputs[first : first + count] @ matrix.

    The matrix is as in `vnner.tagging.weights.PackedMatrix`. `out` has an even number of rows.
    """
    for panel in range(len(matrix)):
        for row in range(0, count, _TILE_ROWS):
            upper = lower = load_panel(offsets, panel * PANEL)
            next_row = first + row + (row + 1 < count)
            for k in range(matrix.shape[1]):
                upper = add_products(upper, inputs, first + row, matrix, panel, k)
                lower = add_products(lower, inputs, next_row, matrix, panel, k)
            store(upper, out, row, panel * PANEL)
            if _TILE_ROWS == 2:  # Otherwise the compiler drops `lower`.
                store(lower, out, row + 1, panel * PANEL)


@compiled
def convolve(
    characters: Array,  # [words, width]
    lengths: Array,  # [words]
    table: Array,  # [characters, tallest, filters]: what each adds in each row of a window
    overhangs: Array,  # [tallest + 1, filters]: -∞ where a filter is taller than the row's number
    out: Array,  # [words, filters], in units of 1 / scale[0]
    scale: Array,
) -> int:
    """Runs the character CNN, with the filters of every height side by side:

    out[word] = tanh(max over positions p of  Σ over rows r of  table[characters[word, p + r], r])

    A window lies within the word, except that the first may reach into the end marks after it.
    """
    tallest, last = table.shape[1], characters.shape[1] - 1
    for word in range(len(lengths)):
        for i in range(0, table.shape[2], LANES):
            best = full(f32(-np.inf))
            for position in range(lengths[word]):
                room = lengths[word] - position
                window = load(overhangs, room if position and room < tallest else tallest, i)
                for row in range(tallest):
                    column = position + row if position + row < last else last
                    window = window + load(table, characters[word, column], row, i)
                best = max(best, window)
            store(tanh(best) * scale[0], out, word, i)
    return 0


@compiled
def input_gates(
    vectors: Array,  # [values, inputs]
    matrix: Array,
    offsets: Array,
    scales: Array,  # [columns]: from an integer sum to the real product
    bias: Array,  # [gates]
    sums: Array,  # scratch: [group, columns]
    out: Array,  # [values, gates], in units of 1 / GATE_SCALE
) -> int:
    """Computes rows of a gate table, a group at a time:  out = vectors @ matrix + bias"""
    first = 0
    while first < len(vectors):
        count = len(sums) if first + len(sums) < len(vectors) else len(vectors) - first
        _multiply(vectors, first, count, matrix, offsets, sums)
        for row in range(count):
            for j in range(0, len(bias), LANES):
                gates = astype(load(sums, row, j), f32) * load(scales, j) + load(bias, j)
                clipped = min(max(gates * GATE_SCALE, f32(-32767)), f32(32767))
                store(clipped, out, first + row, j)
        first += count
    return 0


@compiled
def _update_cell(squashed: Array, cells: Array, states: Array, row: int) -> None:
    """Takes one LSTM step. `squashed` has the candidate's tanh(z) and the gates' tanh(z / 2)."""
    hidden = cells.shape[1]
    for j in range(0, hidden, LANES):
        input_gate = 0.5 + 0.5 * load(squashed, j)
        forget_gate = 0.5 + 0.5 * load(squashed, hidden + j)
        candidate = load(squashed, 2 * hidden + j)
        output_gate = 0.5 + 0.5 * load(squashed, 3 * hidden + j)
        cell = forget_gate * load(cells, row, j) + input_gate * candidate
        store(cell, cells, row, j)
        store(output_gate * tanh(cell) * STATE_SCALE + ZERO_POINT, states, row, j)


@compiled
def run_lstm(
    word_table: Array,  # [word types, directions, 4 × hidden]: the word's share of the gates
    word_rows: Array,  # [units]
    phrase_table: Array,  # likewise, the share of the unit's phrase
    phrase_rows: Array,
    place_table: Array,  # and of its place in that phrase
    places: Array,
    bounds: Array,  # [sentences + 1]
    order: Array,  # [sentences], longest first
    matrices: Array,  # [directions, ...]: W_hh and, in the columns after it, W_output
    offsets: Array,  # [directions, columns]
    scales: Array,  # [directions, columns]: from an integer sum to the real product
    bias: Array,  # [tags]
    units: Array,  # scratch: [group], the current unit of each sentence
    cells: Array,  # scratch: [group, hidden]
    states: Array,  # scratch: [group, hidden], quantised to 8 bits
    sums: Array,  # scratch: [group, columns]
    squashed: Array,  # scratch: [4 × hidden]
    emissions: Array,  # out: [units + LANES, tags]
) -> int:
    """Runs the LSTMs over a group of sentences at a time. Odd directions read backward.

        z[t]         = word[t] + phrase[t] + place[t] + state[t - 1] @ W_hh
        cell[t]      = σ(z_forget) · cell[t - 1] + σ(z_input) · tanh(z_candidate)
        state[t]     = σ(z_output) · tanh(cell[t])
        emissions[t] = bias + Σ over directions of  state[t] @ W_output

    The inputs of σ are halved in advance. As σ(z) = ½ + ½ tanh(z / 2), one tanh serves all four.
    """
    group, gates = len(cells), len(squashed)
    first = 0
    while first < len(order):
        for direction in range(len(matrices)):
            step = 1 - 2 * (direction & 1)
            running = group if first + group < len(order) else len(order) - first
            for row in range(running):
                sentence = order[first + row]
                units[row] = bounds[sentence] if step == 1 else bounds[sentence + 1] - 1
                for unit in range(bounds[sentence], bounds[sentence + (direction == 0)]):
                    for tag in range(len(bias)):
                        emissions[unit, tag] = bias[tag]
                for j in range(0, gates, LANES):
                    store(full(np.int32(0)), sums, row, j)
                for j in range(0, cells.shape[1], LANES):
                    store(full(f32(0)), cells, row, j)
            time = 0
            while running:
                for row in range(running):
                    unit = units[row]
                    word, phrase, place = word_rows[unit], phrase_rows[unit], places[unit]
                    ahead = unit + step if 0 <= unit + step < len(places) else unit
                    next_word, next_phrase = word_rows[ahead], phrase_rows[ahead]
                    for j in range(0, gates, LANES):
                        prefetch(word_table, next_word, direction, j)
                        prefetch(phrase_table, next_phrase, direction, j)
                        inputs = (
                            astype(load(word_table, word, direction, j), np.int32)
                            + astype(load(phrase_table, phrase, direction, j), np.int32)
                            + astype(load(place_table, place, direction, j), np.int32)
                        )
                        recurrent = astype(load(sums, row, j), f32) * load(scales, direction, j)
                        z = astype(inputs, f32) * (1 / GATE_SCALE) + recurrent
                        store(tanh(z), squashed, j)
                    _update_cell(squashed, cells, states, row)
                _multiply(states, 0, running, matrices[direction], offsets[direction], sums)
                for row in range(running):
                    # Lanes past the last tag add 0 to the units that follow.
                    for tag in range(0, emissions.shape[1], LANES):
                        products = astype(load(sums, row, gates + tag), f32)
                        scores = products * load(scales, direction, gates + tag)
                        store(load(emissions, units[row], tag) + scores, emissions, units[row], tag)
                    units[row] += step
                time += 1
                while running:
                    shortest = order[first + running - 1]
                    if bounds[shortest + 1] - bounds[shortest] > time:
                        break
                    running -= 1
        first += group
    return 0
