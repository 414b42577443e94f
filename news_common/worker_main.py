"""The loop of a worker process: pickled calls in, bytes out. It never outlives its parent.

Replies are never pickled, because a worker handles strangers' files with native code.
"""

import importlib
import json
import logging
import os
import pickle
import pkgutil
import signal
import struct
import sys
import threading
import time
import traceback
import warnings
from contextlib import suppress

from news_common.text import storable

FRAME = struct.Struct("!?Q")
"""Whether the call succeeded, and the size of the reply that follows."""


def serve(preload: list[str]) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not corrupt a reply.
    # Ctrl-C reaches the whole process group, and the parent decides when we stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Libraries complain at length about broken input, and quote it.
    warnings.simplefilter("ignore")
    logging.disable()
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    for module in preload:
        importlib.import_module(module)
    sys.setrecursionlimit(10_000)  # Unclosed tags nest a page up to 2,048 deep.
    with suppress(EOFError, BrokenPipeError), replies:
        while True:
            function, arguments, seconds, memory_bytes = pickle.load(sys.stdin.buffer)
            _limit_memory(memory_bytes)
            _limit_time(seconds)
            succeeded, payload = _call(function, arguments)
            _limit_time(None)
            replies.write(FRAME.pack(succeeded, len(payload)) + payload)
            replies.flush()


def _call(function: str, arguments: tuple[object, ...]) -> tuple[bool, bytes]:
    try:
        result = pkgutil.resolve_name(function)(*arguments)
        return True, result if isinstance(result, bytes) else _json(result)
    except Exception as error:  # Whatever a library raises on hostile input costs this call only.
        place = traceback.extract_tb(error.__traceback__)[-1]
        failure = {
            "classes": [each.__name__ for each in type(error).__mro__],
            "place": f"{place.filename}:{place.lineno}",
            "message": str(error),
            "code": getattr(error, "code", None),
        }
        return False, _json(failure)


def _json(value: object) -> bytes:
    return storable(json.dumps(value, ensure_ascii=False, default=str)).encode()


def _limit_time(seconds: float | None) -> None:
    """Have the kernel end a call that is stuck in C code, even when the parent is gone."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds + 2 if seconds else 0)


def _limit_memory(size: int | None) -> None:
    if sys.platform == "linux" and size:
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (size, hard))


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


if __name__ == "__main__":
    serve(sys.argv[1:])
