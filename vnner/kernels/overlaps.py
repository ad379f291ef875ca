"""Chooses among spans that overlap."""

from vnner.kernels.compiler import Array, compiled


@compiled
def keep_fitting(
    starts: Array,  # [spans], those that should win first
    ends: Array,  # [spans]
    depths: Array,  # [spans], never falling
    owners: Array,  # scratch: [positions], all 0; becomes 1 + the last span kept there
    kept: Array,  # out: [spans]
) -> int:
    """Keeps each span that overlaps no earlier kept span, or lies inside one of a smaller depth.

    Writes their positions to `kept`, and returns their number.
    """
    count = 0
    for span in range(len(starts)):
        position = starts[span]
        owner = owners[position]
        if owner and depths[owner - 1] >= depths[span]:
            continue
        while position < ends[span] and owners[position] == owner:
            position += 1
        if position == ends[span]:
            for position in range(starts[span], ends[span]):
                owners[position] = span + 1
            kept[count] = span
            count += 1
    return count
