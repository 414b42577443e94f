"""Set Python's garbage collector for a program of ours. Never call this from a library."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 20_000
# Most of a turn's objects are gone before ten thousand more are made, and so are never walked.
# The older generations come round sooner than usual, or a busy server would hold much garbage.
_SERVER_THRESHOLDS = 10_000, 2, 3


def collect_seldom() -> None:
    """Stop the collector from walking the imported libraries again and again, and on the way out.

    With Python's defaults that is a third of the CPU of a short command.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def collect_as_a_server() -> None:
    """From now on pass over what has been imported, so that no collection stalls the calls."""
    gc.freeze()
    gc.set_threshold(*_SERVER_THRESHOLDS)
