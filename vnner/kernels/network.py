"""The forward pass. Matrix products are in 16-bit integers, which are fast and exact, so a
sentence's result is the same to the last bit whatever else is in the batch."""

import numpy as np

from vnner.kernels import GATE_SCALE, INPUT_SCALE, LANES
from vnner.kernels.compiler import Array, compiled
from vnner.kernels.lanes import add_products, store, zeros

f32 = np.float32


@compiled
def _tanh(x: f32) -> f32:
    """A Padé approximation, good to 1e-4, that vectorises."""
    x = min(max(x, f32(-4.97)), f32(4.97))
    square = x * x
    above = x * (f32(135135) + square * (f32(17325) + square * (f32(378) + square)))
    return above / (f32(135135) + square * (f32(62370) + square * (f32(3150) + square * f32(28))))


@compiled
def _sigmoid_of_double(x: f32) -> f32:
    return f32(0.5) + f32(0.5) * _tanh(x)


@compiled
def _multiply(inputs: Array, count: int, matrix: Array, out: Array) -> None:
    """out[:count] = inputs[:count] @ matrix, which is packed as [panel, pair, lane, 2]."""
    depth, width = inputs.shape[1], out.shape[1]
    in_fours = count - count % 4
    for panel in range(matrix.shape[0]):
        weights, column = matrix[panel], panel * LANES
        for four in range(count // 4):
            row = 4 * four
            a, b, c, d = zeros(), zeros(), zeros(), zeros()
            for pair in range(depth // 2):
                at, start = row * depth + 2 * pair, 2 * pair * LANES
                a = add_products(a, inputs, at, weights, start)
                b = add_products(b, inputs, at + depth, weights, start)
                c = add_products(c, inputs, at + 2 * depth, weights, start)
                d = add_products(d, inputs, at + 3 * depth, weights, start)
            store(a, out, row * width + column)
            store(b, out, (row + 1) * width + column)
            store(c, out, (row + 2) * width + column)
            store(d, out, (row + 3) * width + column)
        for row in range(in_fours, count):
            a = zeros()
            for pair in range(depth // 2):
                a = add_products(a, inputs, row * depth + 2 * pair, weights, 2 * pair * LANES)
            store(a, out, row * width + column)


@compiled
def convolve(characters: Array, lengths: Array, table: Array, window: Array, out: Array) -> int:
    """One height of the CNN. table[c, i] is what character c adds in row i of a window."""
    height, filters = table.shape[1:]
    for word in range(len(lengths)):
        best = out[word]
        best[:] = -1e30
        for position in range(max(lengths[word] - height, 0) + 1):
            window[:] = 0
            for row in range(height):
                products = table[characters[word, position + row], row]
                for i in range(filters):
                    window[i] += products[i]
            for i in range(filters):
                best[i] = max(best[i], window[i])
        for i in range(filters):
            best[i] = _tanh(best[i])
    return 0


@compiled
def input_gates(
    vectors: Array, matrix: Array, scales: Array, bias: Array, sums: Array, out: Array
) -> int:
    """Rows of the gate table: vectors @ matrix + bias, a few words at a time."""
    block = len(sums)
    for number in range((len(vectors) + block - 1) // block):
        first = number * block
        count = min(block, len(vectors) - first)
        _multiply(vectors[first:], count, matrix, sums)
        for word in range(count):
            row, total = out[first + word], sums[word]
            for i in range(len(row)):
                gate = (f32(total[i]) * scales[i] + bias[i]) * f32(GATE_SCALE)
                row[i] = np.int32(np.rint(min(max(gate, f32(-32767)), f32(32767))))
    return 0


@compiled
def _step(gates: Array, cell: Array, state: Array) -> None:
    """One LSTM step. `gates` is [4 × hidden], and those that a sigmoid takes come halved.

    cell = σ(forget) · cell + σ(input) · tanh(candidate);  state = σ(output) · tanh(cell)
    """
    size = len(cell)
    input_gate, forget_gate = gates, gates[size:]
    candidate, output_gate = gates[2 * size :], gates[3 * size :]
    for i in range(size):
        update = _sigmoid_of_double(input_gate[i]) * _tanh(candidate[i])
        cell[i] = _sigmoid_of_double(forget_gate[i]) * cell[i] + update
    for i in range(size):
        value = _sigmoid_of_double(output_gate[i]) * _tanh(cell[i])
        state[i] = np.int32(np.rint(value * f32(INPUT_SCALE)))


@compiled
def run_lstm(
    word_table: Array,  # [word types, directions, 4 × hidden]: the word's share of the gates
    word_rows: Array,  # [units]
    phrase_table: Array,  # likewise, the share of the unit's phrase
    phrase_rows: Array,
    place_table: Array,  # and of its place in that phrase
    places: Array,
    firsts: Array,  # [sentences], longest first
    lengths: Array,  # [sentences]
    matrices: Array,  # [directions, ...]: from a state to the next gates and to the tags' scores
    scales: Array,  # [directions, columns]
    cells: Array,  # scratch: [group, hidden]
    states: Array,  # scratch: [group, hidden, rounded up to even]
    sums: Array,  # scratch: [group, columns]
    gates: Array,  # scratch: [4 × hidden]
    emissions: Array,  # [units, tags]: each direction's share is added
) -> int:
    """Even directions read forward and odd ones backward, over a group of sentences at a time."""
    group = len(cells)
    for direction in range(len(matrices)):
        scale = scales[direction]
        tag_scale = scale[len(gates) :]
        for number in range((len(firsts) + group - 1) // group):
            first, length = firsts[number * group :], lengths[number * group :]
            running = min(group, len(first))
            cells[:] = 0
            sums[:running] = 0
            for time in range(length[0]):
                while length[running - 1] <= time:
                    running -= 1
                for i in range(running):
                    unit = first[i] + (length[i] - 1 - time if direction % 2 else time)
                    word = word_table[word_rows[unit], direction]
                    phrase = phrase_table[phrase_rows[unit], direction]
                    place, recurrent = place_table[places[unit], direction], sums[i]
                    for j in range(len(gates)):
                        inputs = f32(np.int32(word[j] + phrase[j] + place[j]))
                        gates[j] = inputs * f32(1 / GATE_SCALE) + f32(recurrent[j]) * scale[j]
                    _step(gates, cells[i], states[i])
                _multiply(states, running, matrices[direction], sums)
                for i in range(running):
                    unit = first[i] + (length[i] - 1 - time if direction % 2 else time)
                    scores, products = emissions[unit], sums[i, len(gates) :]
                    for tag in range(len(scores)):
                        scores[tag] += f32(products[tag]) * tag_scale[tag]
    return 0
