"""Tune the garbage collector of a process that is ours and has finished starting."""

import gc


def settle() -> None:
    # A full collection would otherwise walk every imported object, and stall all the streams.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
