"""Set Python's garbage collector for a program of ours. Never call this from a library."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_USUAL_THRESHOLDS = gc.get_threshold()


def collect_seldom() -> None:
    """Stop the collector from walking the imported libraries again and again, and on the way out.

    With Python's defaults that is a third of the CPU of a short command.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def collect_as_a_server() -> None:
    """Collect as often as usual from now on, but pass over what has been imported.

    A busy server would otherwise hold much garbage, and a full collection would stall its calls.
    """
    gc.freeze()
    gc.set_threshold(*_USUAL_THRESHOLDS)
