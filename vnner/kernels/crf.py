"""The CRF: best tags, the probability of each entity, and the expectations that training needs.

Illegal transitions are never visited. In the order of `vnner.model.tags`, with T types, any of the
closing tags [T, 3T] leads to any of the opening tags [0, 2T]; within an entity of type k, B (k) or
I (3T + 1 + k) leads to I or E (2T + 1 + k).
"""

import numpy as np

from vnner.kernels.compiler import Array, compiled

_IMPOSSIBLE = np.float32(-1e30)
# A tag with less than this share of its rivals' weight is skipped; most are, most of the time.
_NEGLIGIBLE = 1e-8


@compiled
def _exp(x: float) -> float:
    """e to the x for x ≤ 0, as a polynomial squared eight times, which vectorises."""
    x = max(x, -100.0) / 256
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    for _ in range(8):
        y *= y
    return y


@compiled
def _total(values: Array) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


@compiled
def _argmax(values: Array) -> int:
    best, top = 0, values[0]
    for i in range(1, len(values)):
        if values[i] > top:
            best, top = i, values[i]
    return best


@compiled
def _spread(weights: Array, matrix: Array, out: Array) -> None:
    """out += weights @ matrix"""
    floor = _NEGLIGIBLE * _total(weights)
    for i in range(len(weights)):
        if weights[i] > floor:
            weight, row = weights[i], matrix[i]
            for j in range(len(row)):
                out[j] += weight * row[j]


@compiled
def _forward_backward(emissions: Array, across: Array, within: Array, work: Array) -> None:
    """Fills `work` with potentials, alphas and betas, scaled so that alpha × beta is a marginal.

    `across` is exp(transitions) from closing to opening tags, and its transpose; `within` holds
    B→E, B→I, I→E and I→I for each type.
    """
    length, tags = emissions.shape
    types = tags // 4
    ends, insides = 2 * types + 1, 3 * types + 1
    potentials, alphas, betas = work[0], work[1], work[2]
    for t in range(length):
        potential, alpha, scores = potentials[t], alphas[t], emissions[t]
        top = scores[_argmax(scores)]
        for tag in range(tags):
            potential[tag] = _exp(np.float64(scores[tag] - top))
        alpha[:] = 0
        if t == 0:
            alpha[:ends] = 1
        else:
            before = alphas[t - 1]
            _spread(before[types:insides], across[0], alpha)
            for k in range(types):
                alpha[ends + k] = before[k] * within[0, k] + before[insides + k] * within[2, k]
                alpha[insides + k] = before[k] * within[1, k] + before[insides + k] * within[3, k]
        for tag in range(tags):
            alpha[tag] *= potential[tag]
        scale = 1 / _total(alpha[types:insides] if t == length - 1 else alpha)
        for tag in range(tags):
            alpha[tag] *= scale
            potential[tag] *= scale

    betas[length - 1] = 0
    betas[length - 1, types:insides] = 1
    after = work[3, 0]
    for steps in range(1, length):
        t = length - 1 - steps
        beta = betas[t]
        for tag in range(tags):
            after[tag] = potentials[t + 1, tag] * betas[t + 1, tag]
        beta[:] = 0
        _spread(after[:ends], across[1], beta[types:])
        for k in range(types):
            beta[k] = within[0, k] * after[ends + k] + within[1, k] * after[insides + k]
            beta[insides + k] = within[2, k] * after[ends + k] + within[3, k] * after[insides + k]


@compiled
def _viterbi(emissions: Array, transitions: Array, leads: Array, best: Array, path: Array) -> None:
    """leads[i] is the most that a rival's transitions can gain on those of closing tag i."""
    length, tags = emissions.shape
    types = tags // 4
    ends, insides = 2 * types + 1, 3 * types + 1
    for t in range(length):
        now, scores = best[t], emissions[t]
        now[:] = _IMPOSSIBLE
        if t == 0:
            now[:ends] = 0
        else:
            before = best[t - 1]
            closed = before[types:insides]
            leader = _argmax(closed)
            for i in range(len(closed)):
                if closed[i] + leads[leader] >= closed[leader]:
                    score, row = closed[i], transitions[types + i]
                    for j in range(ends):
                        now[j] = max(now[j], score + row[j])
            for k in range(types):
                for tag in (ends + k, insides + k):
                    going_on = before[insides + k] + transitions[insides + k, tag]
                    now[tag] = max(before[k] + transitions[k, tag], going_on)
        for tag in range(tags):
            now[tag] += scores[tag]

    # Finding the way back again for one path is cheaper than noting it for every tag.
    path[length - 1] = types + _argmax(best[length - 1, types:insides])
    for steps in range(1, length):
        t = length - 1 - steps
        now, following = best[t], path[t + 1]
        if following < ends:
            for tag in range(types, insides):
                now[tag] += transitions[tag, following]
            path[t] = types + _argmax(now[types:insides])
        else:
            k = following - (ends if following < insides else insides)
            going_on = now[insides + k] + transitions[insides + k, following]
            path[t] = k if now[k] + transitions[k, following] >= going_on else insides + k


@compiled
def _keep_pieces_whole(emissions: Array, pieces: Array) -> None:
    types = emissions.shape[1] // 4
    for unit in range(len(emissions)):
        if pieces[unit] == pieces[unit + 1]:
            emissions[unit, : 2 * types] = -1e4
        if pieces[unit + 1] == pieces[unit + 2]:
            emissions[unit, types : 2 * types] = -1e4
            emissions[unit, 2 * types + 1 : 3 * types + 1] = -1e4


@compiled
def decode(
    emissions: Array,  # [units, tags]
    bounds: Array,  # [sentences + 1]
    pieces: Array,  # [1 + units + 1]: no entity starts or ends between equal neighbours
    transitions: Array,
    leads: Array,
    across: Array,
    within: Array,
    best: Array,  # scratch: [longest, tags]
    path: Array,  # scratch: [longest]
    work: Array,  # scratch: [4, longest, tags]
    spans: Array,  # out: [units, (first, stop, type)]
    probabilities: Array,  # out: [units], or empty if not wanted
) -> int:
    """Finds the entities of each sentence's best path, and returns their number."""
    _keep_pieces_whole(emissions, pieces)
    types, count = emissions.shape[1] // 4, 0
    ends, insides = 2 * types + 1, 3 * types + 1
    for sentence in range(len(bounds) - 1):
        offset, found_before = bounds[sentence], count
        scores = emissions[offset : bounds[sentence + 1]]
        _viterbi(scores, transitions, leads, best, path)
        for t in range(len(scores)):
            if path[t] < 2 * types:
                spans[count, 0] = offset + t
                spans[count, 2] = path[t] if path[t] < types else path[t] - types
            if types <= path[t] < insides and path[t] != 2 * types:
                spans[count, 1] = offset + t + 1
                count += 1
        if count == found_before or len(probabilities) == 0:
            continue
        _forward_backward(scores, across, within, work)
        for entity in range(found_before, count):
            first, last = spans[entity, 0] - offset, spans[entity, 1] - offset - 1
            probability = work[1, first, path[first]] * work[2, last, path[last]]
            for t in range(first + 1, last + 1):
                move = 2 * (path[t - 1] >= ends) + (path[t] >= insides)
                probability *= within[move, spans[entity, 2]] * work[0, t, path[t]]
            probabilities[entity] = probability
    return count


@compiled
def expect(
    emissions: Array,  # [units, tags]
    bounds: Array,  # [sentences + 1]
    across: Array,
    within: Array,
    work: Array,  # scratch: [4, longest, tags]
    marginals: Array,  # out: [units, tags]
    moves: Array,  # out, added to: [tags, tags], the expected count of each transition
    scales: Array,  # out: [units]; log Z is the sum of each unit's top score less the log of this
) -> int:
    tags = emissions.shape[1]
    types = tags // 4
    ends, insides = 2 * types + 1, 3 * types + 1
    potentials, alphas, betas, after = work[0], work[1], work[2], work[3, 0]
    for sentence in range(len(bounds) - 1):
        offset = bounds[sentence]
        scores = emissions[offset : bounds[sentence + 1]]
        _forward_backward(scores, across, within, work)
        for t in range(len(scores)):
            scales[offset + t] = potentials[t, _argmax(scores[t])]
            for tag in range(tags):
                marginals[offset + t, tag] = alphas[t, tag] * betas[t, tag]
                after[tag] = potentials[t, tag] * betas[t, tag]
            if t == 0:
                continue
            before = alphas[t - 1]
            for i in range(types, insides):
                if before[i] * betas[t - 1, i] > _NEGLIGIBLE:
                    weight, row, out = before[i], across[0, i - types], moves[i]
                    for j in range(ends):
                        out[j] += weight * row[j] * after[j]
            for k in range(types):
                for move in range(4):
                    source = insides + k if move >= 2 else k
                    target = insides + k if move % 2 else ends + k
                    moves[source, target] += before[source] * within[move, k] * after[target]
    return 0
