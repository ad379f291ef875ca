"""The garbage collector's setting for commands that make many small objects."""

import gc


def collect_garbage_rarely() -> None:
    """Records make no cycles, and searching them for any takes up to a sixth of the time.

    This is not for commands that make few objects, each of which can hold large arrays.
    """
    gc.set_threshold(100_000)
