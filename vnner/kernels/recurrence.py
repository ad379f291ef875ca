"""Computes the LSTM's recurrence and its gradient, in float32 for training.

With z[t] = W_ih x[t] + bias + W_hh h[t - 1], cut into four:

    i, f, g, o = σ(z_i), σ(z_f), tanh(z_g), σ(z_o)  (input, forget, candidate and output gates)
    c[t] = f · c[t - 1] + i · g                     (the cell)
    h[t] = o · tanh(c[t])                           (the state)

Nothing is padded. `schedule` lists the units in the order of reading: the first of each sentence,
then the second, and so on, and `steps` has the bounds of these groups. Longer sentences come first
in each, so a sentence keeps its row in the scratch arrays.
"""

import numpy as np

from vnner.kernels import LANES, TILE_ROWS
from vnner.kernels.compiler import Array, compiled
from vnner.kernels.inference import tanh
from vnner.kernels.lanes import full, load, store

_ONE = np.float32(1)


@compiled
def _multiply(inputs: Array, count: int, panels: Array, out: Array) -> None:
    """Computes out[:count] = inputs[:count] @ matrix, which is `panels` [panel, depth, lane]."""
    for panel in range(len(panels)):
        column = panel * LANES
        for row in range(0, count, TILE_ROWS):
            a = b = c = d = e = f = full(np.float32(0))
            for k in range(inputs.shape[1]):
                weights = load(panels, panel, k)
                a = a + inputs[row, k] * weights
                b = b + inputs[row + 1, k] * weights
                c = c + inputs[row + 2, k] * weights
                d = d + inputs[row + 3, k] * weights
                e = e + inputs[row + 4, k] * weights
                f = f + inputs[row + 5, k] * weights
            store(a, out, row, column)
            store(b, out, row + 1, column)
            store(c, out, row + 2, column)
            store(d, out, row + 3, column)
            store(e, out, row + 4, column)
            store(f, out, row + 5, column)


@compiled
def _copy(source: Array, target: Array) -> None:
    for j in range(len(target)):
        target[j] = source[j]


@compiled
def _split(gates: Array, size: int) -> tuple[Array, Array, Array, Array]:
    return gates, gates[size:], gates[2 * size :], gates[3 * size :]


@compiled
def lstm_forward(
    schedule: Array,  # [units]
    steps: Array,  # [longest + 1]
    panels: Array,  # the transpose of W_hh
    bias: Array,  # [4 × hidden]
    slopes: Array,  # [4 × hidden]: ½ for σ(z) = ½ tanh(½ z) + ½, and 1 for tanh(z)
    cells: Array,  # scratch, zeros: [sentences, hidden]
    states: Array,  # scratch, zeros: likewise
    recurrent: Array,  # scratch: [sentences, 4 × hidden], W_hh h[t - 1]
    gates: Array,  # [units, 4 × hidden]; in: W_ih x[t]; out: i, f, g and o
    previous_cells: Array,  # out: [units, hidden], c[t - 1]
    previous_states: Array,  # out: [units, hidden], h[t - 1]
    outputs: Array,  # out: [units, hidden], h[t]
) -> int:
    size = outputs.shape[1]
    for t in range(len(steps) - 1):
        running = steps[t + 1] - steps[t]
        _multiply(states, running, panels, recurrent)
        for row in range(running):
            unit, cell, state = schedule[steps[t] + row], cells[row], states[row]
            _copy(cell, previous_cells[unit])
            _copy(state, previous_states[unit])
            z, from_state = gates[unit], recurrent[row]
            for j in range(len(z)):
                slope = slopes[j]
                z[j] = slope * tanh(slope * (z[j] + bias[j] + from_state[j])) + (_ONE - slope)
            input_gate, forget_gate, candidate, output_gate = _split(z, size)
            for j in range(size):
                cell[j] = forget_gate[j] * cell[j] + input_gate[j] * candidate[j]
            for j in range(size):
                state[j] = output_gate[j] * tanh(cell[j])
            _copy(state, outputs[unit])
    return 0


@compiled
def lstm_backward(
    schedule: Array,
    steps: Array,
    panels: Array,  # W_hh
    previous_cells: Array,  # [units, hidden]
    d_outputs: Array,  # [units, hidden]
    d_cells: Array,  # scratch, zeros: [sentences, hidden], dc[t + 1] · f[t + 1]
    d_states: Array,  # scratch, zeros: [sentences, hidden], dz[t + 1] @ W_hh
    d_gates: Array,  # scratch, zeros: [sentences, 4 × hidden], dz[t]
    gates: Array,  # [units, 4 × hidden]; in: i, f, g and o; out: dz
) -> int:
    """Backpropagates through time. Here dv is the gradient of the loss with respect to v:

    dh[t] = d_outputs[t] + dz[t + 1] @ W_hh
    dc[t] = dh[t] · o · (1 - tanh² c[t]) + dc[t + 1] · f[t + 1]
    dz[t] = dc · g · i(1 - i), dc · c[t - 1] · f(1 - f), dc · i · (1 - g²), dh · tanh c · o(1 - o)
    """
    size, longest = d_outputs.shape[1], len(steps) - 1
    for done in range(longest):
        t = longest - 1 - done
        running = steps[t + 1] - steps[t]
        for row in range(running):
            unit, d_cell, d_state = schedule[steps[t] + row], d_cells[row], d_states[row]
            previous, d_output = previous_cells[unit], d_outputs[unit]
            i, f, g, o = _split(gates[unit], size)
            dz_i, dz_f, dz_g, dz_o = _split(d_gates[row], size)
            for j in range(size):
                dh, squashed = d_output[j] + d_state[j], tanh(f[j] * previous[j] + i[j] * g[j])
                d_cell[j] += dh * o[j] * (_ONE - squashed * squashed)
                dz_o[j] = dh * squashed * o[j] * (_ONE - o[j])
            for j in range(size):
                dz_i[j] = d_cell[j] * g[j] * i[j] * (_ONE - i[j])
            for j in range(size):
                dz_f[j] = d_cell[j] * previous[j] * f[j] * (_ONE - f[j])
            for j in range(size):
                dz_g[j] = d_cell[j] * i[j] * (_ONE - g[j] * g[j])
            for j in range(size):
                d_cell[j] *= f[j]
            _copy(d_gates[row], gates[unit])
        _multiply(d_gates, running, panels, d_states)
    return 0
