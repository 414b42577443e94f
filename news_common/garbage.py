"""Set Python's garbage collector for a program of ours. Never call this from a library."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def collect_seldom() -> None:
    """Stop the collector from walking the imported libraries again and again, and on the way out.

    With Python's defaults that is a third of the CPU of a short command.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
