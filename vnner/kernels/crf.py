"""The CRF: best tags, the probability of each entity, and the expectations that training needs.

A path's score is the sum of emissions[t, tag] and of transitions[previous tag, tag]. Illegal
transitions are never visited. In the order of `vnner.kernels.tags`, two kinds remain:

- *boundary* transitions, from any closing tag to any opening tag;
- *entity* transitions, from B or I to E or I of the same type.
"""

import numpy as np

from vnner.kernels.compiler import Array, compiled
from vnner.kernels.tags import Tags, tags_for, types_among

_IMPOSSIBLE = np.float32(-1e30)
_FORBIDDEN = -1e4  # an emission that no path takes, but whose sums stay finite
# A tag with less than this share of its rivals' weight is skipped; most are, most of the time.
_NEGLIGIBLE = 1e-8

_tags_for, _types_among = compiled(tags_for), compiled(types_among)


@compiled
def _tags_of(emissions: Array) -> Tags:
    return _tags_for(_types_among(emissions.shape[1]))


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
def _add_product(weights: Array, matrix: Array, out: Array) -> None:
    """out += weights @ matrix"""
    floor = _NEGLIGIBLE * _total(weights)
    for i in range(len(weights)):
        if weights[i] > floor:
            weight, row = weights[i], matrix[i]
            for j in range(len(row)):
                out[j] += weight * row[j]


@compiled
def _fill_lattice(
    emissions: Array,  # [length, tags]
    boundary_weights: Array,  # [2, 2T + 1, 2T + 1]: exp(boundary transitions), and its transpose
    entity_weights: Array,  # [4, T]: exp(transitions) for B→E, B→I, I→E and I→I
    lattice: Array,  # out: [(potentials, alphas, betas, onward), longest, tags]
) -> None:
    """The forward-backward algorithm, in products rather than logs. With W = exp(transitions):

        alpha[t]  = (alpha[t - 1] @ W) · potential[t]
        onward[t] = potential[t] · beta[t]
        beta[t]   = W @ onward[t + 1]

    potential[t] is exp(emissions[t]), scaled so that alpha[t] sums to 1. Then nothing overflows,
    and alpha[t] · beta[t] is the marginal of each tag.
    """
    length, tags = len(emissions), _tags_of(emissions)
    single, end, inside = tags.single, tags.end, tags.inside
    potentials, alphas, betas, onwards = lattice[0], lattice[1], lattice[2], lattice[3]
    begin_end, begin_inside = entity_weights[0], entity_weights[1]
    inside_end, inside_inside = entity_weights[2], entity_weights[3]
    for t in range(length):
        potential, alpha, scores = potentials[t], alphas[t], emissions[t]
        top = scores[_argmax(scores)]
        for tag in range(tags.total):
            potential[tag] = _exp(np.float64(scores[tag] - top))
        alpha[:] = 0
        if t == 0:
            alpha[:end] = 1
        else:
            previous = alphas[t - 1]
            _add_product(previous[single:inside], boundary_weights[0], alpha)
            for k in range(tags.types):
                begun, continued = previous[k], previous[inside + k]
                alpha[end + k] = begun * begin_end[k] + continued * inside_end[k]
                alpha[inside + k] = begun * begin_inside[k] + continued * inside_inside[k]
        for tag in range(tags.total):
            alpha[tag] *= potential[tag]
        scale = 1 / _total(alpha[single:inside] if t == length - 1 else alpha)
        for tag in range(tags.total):
            alpha[tag] *= scale
            potential[tag] *= scale

    betas[length - 1] = 0
    betas[length - 1, single:inside] = 1
    for steps in range(1, length):
        t = length - 1 - steps
        beta, onward = betas[t], onwards[t + 1]
        for tag in range(tags.total):
            onward[tag] = potentials[t + 1, tag] * betas[t + 1, tag]
        beta[:] = 0
        _add_product(onward[:end], boundary_weights[1], beta[single:])
        for k in range(tags.types):
            ending, continuing = onward[end + k], onward[inside + k]
            beta[k] = begin_end[k] * ending + begin_inside[k] * continuing
            beta[inside + k] = inside_end[k] * ending + inside_inside[k] * continuing


@compiled
def _viterbi(emissions: Array, transitions: Array, beams: Array, best: Array, path: Array) -> None:
    """best[t, tag] = emissions[t, tag] + max over i of (best[t - 1, i] + transitions[i, tag])

    beams[i] is the most that a rival's transitions can gain on those of closing tag i. A rival
    further behind the leader than that is on no best path, and is skipped.
    """
    length, tags = len(emissions), _tags_of(emissions)
    single, end, inside = tags.single, tags.end, tags.inside
    for t in range(length):
        current, scores = best[t], emissions[t]
        current[:] = _IMPOSSIBLE
        if t == 0:
            current[:end] = 0
        else:
            previous = best[t - 1]
            closing = previous[single:inside]
            leader = _argmax(closing)
            for i in range(len(closing)):
                if closing[i] + beams[leader] >= closing[leader]:
                    score, row = closing[i], transitions[single + i]
                    for j in range(end):
                        current[j] = max(current[j], score + row[j])
            for k in range(tags.types):
                for tag in (end + k, inside + k):
                    continued = previous[inside + k] + transitions[inside + k, tag]
                    current[tag] = max(previous[k] + transitions[k, tag], continued)
        for tag in range(tags.total):
            current[tag] += scores[tag]

    # Finding the back pointers again for one path is cheaper than noting them for every tag.
    path[length - 1] = single + _argmax(best[length - 1, single:inside])
    for steps in range(1, length):
        t = length - 1 - steps
        current, following = best[t], path[t + 1]
        if following < end:
            for tag in range(single, inside):
                current[tag] += transitions[tag, following]
            path[t] = single + _argmax(current[single:inside])
        else:
            k = following - (end if following < inside else inside)
            continued = current[inside + k] + transitions[inside + k, following]
            path[t] = k if current[k] + transitions[k, following] >= continued else inside + k


@compiled
def _has_long_token(tokens: Array, length: int) -> bool:
    joins = 0
    for unit in range(length + 1):
        joins += tokens[unit] == tokens[unit + 1]
    return joins > 0


@compiled
def _keep_tokens_whole(emissions: Array, tokens: Array, allowed: Array) -> None:
    """Copies `emissions`, but forbids the tags that would cut a token."""
    length, tags = len(emissions), _tags_of(emissions)
    for unit in range(length):
        scores, own = emissions[unit], allowed[unit]
        for tag in range(tags.total):
            own[tag] = scores[tag]
        if tokens[unit] == tokens[unit + 1]:
            own[: tags.outside] = _FORBIDDEN
        if tokens[unit + 1] == tokens[unit + 2]:
            own[tags.single : tags.outside] = _FORBIDDEN
            own[tags.end : tags.inside] = _FORBIDDEN


@compiled
def decode(
    emissions: Array,  # [units, tags]
    bounds: Array,  # [sentences + 1]
    tokens: Array,  # [1 + units + 1]: no entity starts or ends between equal neighbours
    transitions: Array,  # [from, to]
    beams: Array,
    boundary_weights: Array,
    entity_weights: Array,
    allowed: Array,  # scratch: [longest, tags]
    best: Array,  # scratch: [longest, tags]
    path: Array,  # scratch: [longest]
    lattice: Array,  # scratch
    spans: Array,  # out: [units, (first, stop, type)]
    probabilities: Array,  # out: [units], or empty if not wanted
) -> int:
    """Finds the entities of each sentence's best path, and returns their number."""
    tags, count = _tags_of(emissions), 0
    potentials, alphas, betas = lattice[0], lattice[1], lattice[2]
    for sentence in range(len(bounds) - 1):
        offset, found_before = bounds[sentence], count
        scores = emissions[offset : bounds[sentence + 1]]
        if _has_long_token(tokens[offset:], len(scores)):
            _keep_tokens_whole(scores, tokens[offset:], allowed)
            scores = allowed[: len(scores)]
        _viterbi(scores, transitions, beams, best, path)
        for t in range(len(scores)):
            if path[t] < tags.outside:
                spans[count, 0] = offset + t
                spans[count, 2] = path[t] if path[t] < tags.single else path[t] - tags.single
            if tags.single <= path[t] < tags.inside and path[t] != tags.outside:
                spans[count, 1] = offset + t + 1
                count += 1
        if count == found_before or len(probabilities) == 0:
            continue
        _fill_lattice(scores, boundary_weights, entity_weights, lattice)
        for entity in range(found_before, count):
            # All ways into the span, its own tags, and all ways on from it.
            first, last = spans[entity, 0] - offset, spans[entity, 1] - offset - 1
            probability = alphas[first, path[first]] * betas[last, path[last]]
            for t in range(first + 1, last + 1):
                transition = 2 * (path[t - 1] >= tags.inside) + (path[t] >= tags.inside)
                probability *= entity_weights[transition, spans[entity, 2]] * potentials[t, path[t]]
            probabilities[entity] = probability
    return count


@compiled
def forward_backward(
    emissions: Array,  # [units, tags]
    bounds: Array,  # [sentences + 1]
    boundary_weights: Array,
    entity_weights: Array,
    lattice: Array,  # scratch
    marginals: Array,  # out: [units, tags]
    transition_counts: Array,  # out, added to: [from, to]
    scales: Array,  # out: [units]; log Z is the sum of each unit's top score less the log of this
) -> int:
    """The expected count of each tag at each unit, and of each transition:

    transition_counts[i, j] = sum over t of  alpha[t - 1, i] · W[i, j] · onward[t, j]
    """
    tags = _tags_of(emissions)
    potentials, alphas, betas, onwards = lattice[0], lattice[1], lattice[2], lattice[3]
    for sentence in range(len(bounds) - 1):
        offset = bounds[sentence]
        scores = emissions[offset : bounds[sentence + 1]]
        _fill_lattice(scores, boundary_weights, entity_weights, lattice)
        for t in range(len(scores)):
            scales[offset + t] = potentials[t, _argmax(scores[t])]
            for tag in range(tags.total):
                marginals[offset + t, tag] = alphas[t, tag] * betas[t, tag]
            if t == 0:
                continue
            previous, onward = alphas[t - 1], onwards[t]
            for i in range(tags.single, tags.inside):
                if previous[i] * betas[t - 1, i] > _NEGLIGIBLE:
                    alpha, counts = previous[i], transition_counts[i]
                    weights = boundary_weights[0, i - tags.single]
                    for j in range(tags.end):
                        counts[j] += alpha * weights[j] * onward[j]
            for k in range(tags.types):
                for transition in range(4):
                    source = tags.inside + k if transition >= 2 else k
                    target = tags.inside + k if transition % 2 else tags.end + k
                    weight = entity_weights[transition, k]
                    transition_counts[source, target] += previous[source] * weight * onward[target]
    return 0
