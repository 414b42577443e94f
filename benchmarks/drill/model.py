"""A model that fails at random, and notes which replica asked what, and when."""

import re
import time
from dataclasses import dataclass

from tests.support.model import Reply, Request, ScriptedModel, Speed, Timing

TAG = re.compile(r"refu(\d+)t(\d+)n(\d+)")
"""Every question carries one: its user, thread and turn."""

# An answer streams for about two seconds, so that faults find runs under way.
_TIMING = Timing(main=Speed(0.3, 0.1), small=Speed(0.05))
_FAILURE_RATE = 0.08


@dataclass(eq=False)
class Call:
    request: Request
    tag: str | None
    replica: str
    began: float
    ended: float | None = None


class FlakyModel(ScriptedModel):
    def __init__(self, random):
        super().__init__(_TIMING, log=False)
        self.history = []
        self.flaky = True
        self.failures = 0
        self._random = random
        self.script("*", self._reply)

    def writing(self, replica=None):
        """The answers that are being streamed now."""
        return [
            call
            for call in self.history
            if call.ended is None and call.request.name == "writer"
            if replica in (None, call.replica)
        ]

    async def _answer(self, request, writer):
        tag = TAG.search(request.question)
        replica = request.headers["authorization"].removeprefix("Bearer ")
        call = Call(request, tag and tag[0], replica, time.time())
        self.history.append(call)
        try:
            await super()._answer(request, writer)
        finally:
            call.ended = time.time()

    def _reply(self, request):
        if not self.flaky or self._random.random() >= _FAILURE_RATE:
            return None
        self.failures += 1
        return self._random.choice(
            [
                Reply(status=500),
                Reply(status=429, headers={"retry-after": "1"}),
                Reply(status=502, raw=b"<html>Bad gateway</html>"),
                Reply(chunks=["The strike ", "has left"], broken=True),
            ]
        )
