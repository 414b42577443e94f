"""The loop of a worker process: pickled calls in, JSON out. It never outlives the server."""

import gc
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
import warnings
from typing import Any

from mcp_tools.errors import ToolError, unparsed
from news_common.files import ConfigError
from news_common.text import storable

FRAME = struct.Struct("!?Q")
"""Whether the call succeeded, and the size of the JSON that follows."""

_PARSER_MEMORY_BYTES = 2 * 2**30


def serve(preload: list[str]) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not corrupt a reply.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Parsers complain at length about broken pages, and quote them.
    warnings.simplefilter("ignore")
    logging.disable()
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    for module in preload:
        importlib.import_module(module)
    sys.setrecursionlimit(10_000)  # Unclosed tags nest a page up to 2,048 deep.
    gc.freeze()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, arguments, seconds = pickle.load(sys.stdin.buffer)
        _limit(seconds)
        succeeded, result = _call(function, arguments)
        _limit(None)
        payload = storable(json.dumps(result, ensure_ascii=False, default=str)).encode()
        replies.write(FRAME.pack(succeeded, len(payload)) + payload)
        replies.flush()


def _call(function: str, arguments: tuple[object, ...]) -> tuple[bool, Any]:
    try:
        return True, pkgutil.resolve_name(function)(*arguments)
    except ToolError as error:
        return _failure(error)
    except ConfigError as error:
        return _failure(ToolError("misconfigured", str(error)))
    except Exception as error:  # Whatever a parser raises on hostile input costs this call only.
        return _failure(unparsed(error))


def _failure(error: ToolError) -> tuple[bool, Any]:
    return False, [error.code, str(error)]


def _limit(seconds: float | None) -> None:
    """The kernel ends a call that is stuck in C code, even when the server is gone."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds + 2 if seconds else 0)
    if sys.platform == "linux" and seconds:
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (_PARSER_MEMORY_BYTES, hard))


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


if __name__ == "__main__":
    serve(sys.argv[1:])
