"""Tune the garbage collector of a process that is ours."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def pause() -> None:
    """Until `settle`. Imports make little garbage, and looking for it is a sixth of a start."""
    gc.disable()


def settle() -> None:
    # A full collection would otherwise walk every imported object, and stall all the streams.
    gc.freeze()
    gc.set_threshold(10_000, 5, 2)
    gc.enable()


@contextmanager
def starting() -> Iterator[None]:
    """For a start that fits in one block."""
    pause()
    try:
        yield
    finally:
        settle()
