"""Choosing among spans that overlap."""

from vnner.kernels.compiler import Array, compiled


@compiled
def keep_disjoint(
    starts: Array,  # [spans], those that should win first
    ends: Array,  # [spans]
    taken: Array,  # scratch: [positions], all 0
    kept: Array,  # out: [spans]
) -> int:
    """Keeps each span that overlaps none kept before it, and returns how many `kept` lists."""
    count = 0
    for span in range(len(starts)):
        position = starts[span]
        while position < ends[span] and not taken[position]:
            position += 1
        if position == ends[span]:
            for position in range(starts[span], ends[span]):
                taken[position] = 1
            kept[count] = span
            count += 1
    return count
