import multiprocessing
import os
import threading

import numpy as np
import pytest

from vnner.tagging.gate_cache import GateCache


@pytest.mark.skipif(os.name != "posix", reason="forks")
def test_a_fork_while_another_thread_fills_the_gate_cache():
    cache, keys = GateCache((1, 1), 1), np.array([5], np.uint64)
    filling, forked = threading.Event(), threading.Event()

    def compute_slowly(_):
        filling.set()
        forked.wait()
        return 7, keys

    def look_up_in_child():
        gates, rows, _ = cache.look_up(keys, lambda _: (7, keys))
        assert gates[rows].item() == 7

    threading.Thread(target=cache.look_up, args=(keys, compute_slowly)).start()
    filling.wait()
    child = multiprocessing.get_context("fork").Process(target=look_up_in_child)
    child.start()
    forked.set()
    child.join(30)
    child.kill()
    assert child.exitcode == 0
