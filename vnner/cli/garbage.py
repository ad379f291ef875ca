"""The garbage collector's setting for commands that do little but read records."""

import gc


def collect_garbage_rarely() -> None:
    """Records make no cycles, and searching them for any takes up to a sixth of the time.

    This is not for tagging or training, where a few objects can hold large arrays.
    """
    gc.set_threshold(100_000)
