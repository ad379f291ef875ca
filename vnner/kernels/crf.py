"""Implements the CRF: Viterbi decoding, span probabilities, and forward-backward for training.

A path's score is the sum of emissions[t, tag] and of transitions[previous tag, tag]. Illegal
transitions are never visited. Two kinds remain:

- *boundary* transitions, from any closing tag (S, O, E) to any opening tag (B, S, O);
- *entity* transitions, from B or I to E or I of the same type.

Here a tag is known by its slot, as `vnner.kernels.tags.Slots` lays them out: four runs of one
width, so that opening tags are [0, 2 × width) and closing tags [width, 3 × width). In scratch
arrays row 0 is the start of the sentence, rows 1 to its length its units, and the next its stop.
"""

import numpy as np

from vnner.kernels import IMPOSSIBLE, LANES
from vnner.kernels.compiler import Array, compiled
from vnner.kernels.lanes import (
    Vector,
    astype,
    full,
    lanes_above,
    load,
    load_only,
    lowest_bit,
    max_of,
    store,
    sum_of,
)
from vnner.kernels.tags import types_among

f32, f64 = np.float32, np.float64

_FORBIDDEN = -1e4  # an emission that no path takes, but whose sums stay finite
# Beam pruning: a boundary transition is skipped if its source has less than this share of the
# closing tags' weight. The relative error in any odds is as small as the shares that are skipped.
_NEGLIGIBLE_IN_COUNTS, _NEGLIGIBLE_IN_SCORES = 1e-8, 1e-4
_FORWARD, _BACKWARD = 0, 1
_BEGIN_END, _BEGIN_INSIDE, _INSIDE_END, _INSIDE_INSIDE = range(4)  # rows of entity transitions

compiled(types_among)


@compiled
def _exp(x: Vector) -> Vector:
    """Computes exp(x) for x ≤ 0, as a polynomial squared eight times, the last in float64."""
    x = max(x, -100) * (1 / 256)
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    y = y * y
    y = y * y
    y = y * y
    y = y * y
    y = y * y
    y = y * y
    root = astype(y * y, f64)
    return root * root


@compiled
def _append_slots(lanes: int, first: int, slots: Array, row: int, count: int) -> int:
    """Adds `first` + each set bit's number to the `count` in slots[row]. Returns the new count."""
    while lanes:
        slots[row, count] = first + lowest_bit(lanes)
        lanes, count = lanes & (lanes - 1), count + 1
    return count


@compiled
def _copy_scores(emissions: Array, first: int, length: int, scores: Array) -> None:
    """Copies a sentence's emissions into slots. The run of S tags is one longer, as it holds O."""
    types, width = types_among(emissions.shape[1]), scores.shape[1] // 4
    for t in range(length):
        for run in range(4):
            tag, count = run * types + (run > 1), types + (run == 1)
            for k in range(0, width, LANES):
                own = load_only(count - k, IMPOSSIBLE, emissions, first + t, tag + k)
                store(own, scores, t + 1, run * width + k)


@compiled
def _receive(
    message: Vector,
    slot: int,
    direction: int,
    t: int,
    potentials: Array,
    betas: Array,
    beliefs: Array,
) -> Vector:
    """Stores and returns belief = message × potential."""
    belief = message * load(potentials, t, slot)
    store(belief, beliefs, direction, t, slot)
    if direction == _BACKWARD:
        store(message, betas, t, slot)
    return belief


@compiled
def _sweep(
    direction: int,
    length: int,
    steps: int,
    types: int,
    negligible: float,
    potentials: Array,  # [rows, slots]: exp(scores less their row's highest)
    boundary: Array,  # [directions, 2 × width, 2 × width]: exp(transitions), and its transpose
    entity: Array,  # [directions, 4, width]: likewise
    active: Array,  # scratch: [1, 2 × width], the sources that are not skipped
    shares: Array,  # scratch: [2 × width], and their beliefs over the total
    betas: Array,  # out: [rows, slots], the backward messages
    beliefs: Array,  # out: [directions, rows, slots]
    totals: Array,  # out: [directions, rows]
) -> None:
    """Runs `steps` steps of one half of the forward-backward algorithm, with W = exp(transitions):

        message[t] = belief[t - 1] @ W / total[t - 1]
        belief[t]  = message[t] · potential[t]
        total[t]   = Σ belief[t, closing tags]

    Dividing by the totals keeps products from overflowing. Backward is the mirror image: t falls,
    W is transposed, and B and E change places. Forward beliefs are the textbook's α, and backward
    messages its β, each up to a factor for the row.
    """
    width = entity.shape[2]
    step, t = 1 - 2 * direction, direction * (length + 1)
    # Where the runs start. Sources and targets are those of boundary transitions.
    begin, end = 2 * width * direction, 2 * width * (1 - direction)
    single, inside = width, 3 * width
    sources, targets = width * (1 - direction), width * direction
    for k in range(0, 4 * width, LANES):
        store(full(f64(0)), beliefs, direction, t, k)
    beliefs[direction, t, end + types] = total = 1.0
    totals[direction, t] = total
    for _ in range(steps):
        previous, t, count = t, t + step, 0
        for k in range(sources, sources + 2 * width, LANES):
            lanes = lanes_above(load(beliefs, direction, previous, k), negligible * total)
            count = _append_slots(lanes, k, active, 0, count)
        scale, closing = 1 / total, full(f64(0))
        for i in range(count):
            shares[i] = beliefs[direction, previous, active[0, i]] * scale
        for k in range(0, width, LANES):
            # Shares are neither huge nor tiny, so this, the bulk of the work, can be in float32.
            to_begin = to_single = full(f32(0))
            for i in range(count):
                source, j = active[0, i] - sources, k - targets
                to_begin = to_begin + shares[i] * load(boundary, direction, source, begin + j)
                to_single = to_single + shares[i] * load(boundary, direction, source, single + j)
            begun = load(beliefs, direction, previous, begin + k) * scale
            continued = load(beliefs, direction, previous, inside + k) * scale
            to_end = begun * load(entity, direction, _BEGIN_END, k)
            to_end = to_end + continued * load(entity, direction, _INSIDE_END, k)
            to_inside = begun * load(entity, direction, _BEGIN_INSIDE, k)
            to_inside = to_inside + continued * load(entity, direction, _INSIDE_INSIDE, k)
            row = direction, t, potentials, betas, beliefs
            _receive(astype(to_begin, f64), begin + k, *row)
            _receive(to_inside, inside + k, *row)
            closing = closing + _receive(astype(to_single, f64), single + k, *row)
            closing = closing + _receive(to_end, end + k, *row)
        totals[direction, t] = total = sum_of(closing)


@compiled
def _fill_potentials(scores: Array, length: int, potentials: Array) -> None:
    for t in range(1, length + 1):
        tops = load(scores, t)
        for k in range(LANES, scores.shape[1], LANES):
            tops = max(tops, load(scores, t, k))
        top = max_of(tops)
        for k in range(0, scores.shape[1], LANES):
            store(_exp(load(scores, t, k) - top), potentials, t, k)


@compiled
def _all_paths(beliefs: Array, betas: Array, t: int) -> float:
    """Returns Σ α[t] · β[t], which is the weight of all paths in the scale of row t."""
    weights = full(f64(0))
    for k in range(0, beliefs.shape[2], LANES):
        weights = weights + load(beliefs, _FORWARD, t, k) * load(betas, t, k)
    return sum_of(weights)


@compiled
def _viterbi(
    scores: Array,  # [rows, slots]
    length: int,
    types: int,
    boundary: Array,  # [closing, opening]
    entity: Array,  # [4, width]
    margins: Array,  # [2, closing]: bounds on each tag's transitions minus those of O
    best: Array,  # scratch: [rows, slots]
    beam: Array,  # scratch: [rows, closing + 1]: the surviving closing tags, then their count
    path: Array,  # out: [rows]
) -> None:
    """Finds the best path of one sentence:

    best[t, tag] = scores[t, tag] + max over i of (best[t - 1, i] + transitions[i, tag])

    Pruning is exact: a closing tag is dropped if its upper bound is below another's lower bound.
    """
    width = entity.shape[1]
    single, end, inside = width, 2 * width, 3 * width
    for k in range(0, 4 * width, LANES):
        store(full(f32(IMPOSSIBLE)), best, 0, k)
    best[0, end + types] = 0
    for t in range(length + 1):
        floors, count = full(f32(IMPOSSIBLE)), 0
        for k in range(0, 2 * width, LANES):
            floors = max(floors, load(best, t, single + k) + load(margins, 0, k))
        floor = max_of(floors)
        for k in range(0, 2 * width, LANES):
            most = load(best, t, single + k) + load(margins, 1, k)
            count = _append_slots(lanes_above(most - floor, -1e-2), single + k, beam, t, count)
        beam[t, 2 * width] = count
        for k in range(0, width, LANES):
            to_begin = to_single = full(f32(IMPOSSIBLE))
            for i in range(count):
                score, source = best[t, beam[t, i]], beam[t, i] - single
                to_begin = max(to_begin, score + load(boundary, source, k))
                to_single = max(to_single, score + load(boundary, source, single + k))
            begun, continued = load(best, t, k), load(best, t, inside + k)
            to_end = begun + load(entity, _BEGIN_END, k)
            to_end = max(to_end, continued + load(entity, _INSIDE_END, k))
            to_inside = begun + load(entity, _BEGIN_INSIDE, k)
            to_inside = max(to_inside, continued + load(entity, _INSIDE_INSIDE, k))
            store(to_begin + load(scores, t + 1, k), best, t + 1, k)
            store(to_single + load(scores, t + 1, single + k), best, t + 1, single + k)
            store(to_end + load(scores, t + 1, end + k), best, t + 1, end + k)
            store(to_inside + load(scores, t + 1, inside + k), best, t + 1, inside + k)

    # Recomputing the back pointers of one path is cheaper than storing them for every tag.
    t, following = length, types
    while t:
        if following < end:
            tag, top = single + types, f32(IMPOSSIBLE)
            for i in range(beam[t, 2 * width]):
                score = best[t, beam[t, i]] + boundary[beam[t, i] - single, following]
                if score > top:
                    tag, top = beam[t, i], score
        else:
            continues = following >= inside
            k = following - end - width * continues
            begun = best[t, k] + entity[_BEGIN_END + continues, k]
            tag = (
                inside + k
                if best[t, inside + k] + entity[_INSIDE_END + continues, k] > begun
                else k
            )
        path[t] = following = tag
        t -= 1


@compiled
def _keep_tokens_whole(tokens: Array, first: int, length: int, types: int, scores: Array) -> None:
    """Forbids the tags that would start or end an entity inside a token."""
    width = scores.shape[1] // 4
    for t in range(1, length + 2):
        if tokens[first + t - 1] == tokens[first + t]:
            for k in range(types):
                scores[t, k] = scores[t, width + k] = _FORBIDDEN
                scores[t - 1, width + k] = scores[t - 1, 2 * width + k] = _FORBIDDEN


@compiled
def best_spans(
    emissions: Array,  # [units, tags]
    bounds: Array,  # [sentences + 1]
    tokens: Array,  # [1 + units + 1]: no entity starts or ends between equal neighbours
    scores: Array,  # scratch: [rows, slots]
    boundary: Array,  # this and the next five are as for `_viterbi`
    entity: Array,
    margins: Array,
    best: Array,
    beam: Array,
    path: Array,
    spans: Array,  # out: [units, (first, stop, type)]
) -> int:
    """Finds the entities of each sentence's best path, and returns their number."""
    types, width, count = types_among(emissions.shape[1]), entity.shape[1], 0
    for sentence in range(len(bounds) - 1):
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        _copy_scores(emissions, first, length, scores)
        _keep_tokens_whole(tokens, first, length, types, scores)
        _viterbi(scores, length, types, boundary, entity, margins, best, beam, path)
        start, type_ = first, 0
        for t in range(length):
            tag = path[t + 1]
            if tag < width + types:  # B or S
                start, type_ = first + t, tag - width * (tag >= width)
            if width <= tag < 3 * width and tag != width + types:  # S or E
                spans[count, 0], spans[count, 1], spans[count, 2] = start, first + t + 1, type_
                count += 1
    return count


@compiled
def span_probabilities(
    emissions: Array,  # this and the next three are as for `best_spans`
    bounds: Array,
    tokens: Array,
    scores: Array,
    potentials: Array,  # this and the next seven are as for `_sweep`
    boundary: Array,
    entity: Array,
    active: Array,
    shares: Array,
    betas: Array,
    beliefs: Array,
    totals: Array,
    spans: Array,  # [entities, (first, stop, type)], in order
    probabilities: Array,  # out: [entities]
) -> int:
    """Computes the marginal probability of each exact span and type, which is 1 / Z times:

    α[first, B] · Π over first < t ≤ last of (W[tag before, tag] · potential[t, tag]) · β[last, E]
    """
    types, width, span = types_among(emissions.shape[1]), entity.shape[2], 0
    lattice = potentials, boundary, entity, active, shares, betas, beliefs, totals
    for sentence in range(len(bounds) - 1):
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        stop = span
        while stop < len(spans) and spans[stop, 0] < first + length:
            stop += 1
        if stop == span:
            continue
        _copy_scores(emissions, first, length, scores)
        _keep_tokens_whole(tokens, first, length, types, scores)
        _fill_potentials(scores, length, potentials)
        for direction in range(2):
            # Each sweep stops at the last entity that it comes to.
            steps = first + length + 1 - spans[span, 1] if direction else spans[stop - 1, 1] - first
            _sweep(direction, length, steps, types, _NEGLIGIBLE_IN_SCORES, *lattice)
        while span < stop:
            t, last, k = spans[span, 0] - first + 1, spans[span, 1] - first, spans[span, 2]
            tag, before = width + k if t == last else k, _BEGIN_END
            weight = beliefs[_FORWARD, t, tag]
            while t < last:
                t += 1
                tag = (2 + (t < last)) * width + k
                transition = entity[_FORWARD, before + (t < last), k]
                weight *= transition * potentials[t, tag] / totals[_FORWARD, t - 1]
                before = _INSIDE_END
            weight *= betas[last, tag]
            probabilities[span] = weight / _all_paths(beliefs, betas, last)
            span += 1
    return 0


@compiled
def forward_backward(
    emissions: Array,  # [units, tags]
    bounds: Array,  # [sentences + 1]
    slots: Array,  # [tags]: the slot of each
    scores: Array,  # scratch: [rows, slots]
    potentials: Array,  # this and the next seven are as for `_sweep`
    boundary: Array,
    entity: Array,
    active: Array,
    shares: Array,
    betas: Array,
    beliefs: Array,
    totals: Array,
    marginals: Array,  # out: [units, tags]
    boundary_counts: Array,  # out, added to: [closing, opening]
    entity_counts: Array,  # out, added to: [4, width]
    unit_totals: Array,  # out: [units]; log Z is the sum of their logs and of each unit's top score
) -> int:
    """Computes the expected counts of tags and transitions. The caller multiplies `counts` by W:

    marginals[t, i] = α[t, i] · β[t, i] / Z
    counts[i, j]    = Σ over t of  α[t - 1, i] · potential[t, j] · β[t, j] / Z
    """
    types, width = types_among(emissions.shape[1]), entity.shape[2]
    lattice = potentials, boundary, entity, active, shares, betas, beliefs, totals
    for sentence in range(len(bounds) - 1):
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        _copy_scores(emissions, first, length, scores)
        _fill_potentials(scores, length, potentials)
        for direction in range(2):
            _sweep(direction, length, length, types, _NEGLIGIBLE_IN_COUNTS, *lattice)
        for t in range(1, length + 1):
            unit, scale = first + t - 1, 1 / _all_paths(beliefs, betas, t)
            unit_totals[unit] = totals[_FORWARD, t]
            for tag in range(len(slots)):
                weight = beliefs[_FORWARD, t, slots[tag]] * betas[t, slots[tag]]
                marginals[unit, tag] = weight * scale
            scale /= totals[_FORWARD, t - 1]
            for i in range(2 * width):
                alpha = beliefs[_FORWARD, t - 1, width + i]
                if alpha > _NEGLIGIBLE_IN_COUNTS * totals[_FORWARD, t - 1]:
                    for k in range(0, 2 * width, LANES):
                        counts = alpha * scale * load(beliefs, _BACKWARD, t, k)
                        store(load(boundary_counts, i, k) + counts, boundary_counts, i, k)
            for transition in range(4):
                source, target = 3 * width * (transition >> 1), (2 + (transition & 1)) * width
                for k in range(0, width, LANES):
                    alphas = load(beliefs, _FORWARD, t - 1, source + k)
                    counts = alphas * scale * load(beliefs, _BACKWARD, t, target + k)
                    store(load(entity_counts, transition, k) + counts, entity_counts, transition, k)
    return 0
