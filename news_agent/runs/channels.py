"""Send a watch's reports to the operator's channels, such as e-mail and chat tools, by Apprise.

A channel's address holds passwords and tokens, so nothing here stores, logs or returns one.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.watches import Channel
from news_agent.exports.messages import html_message, subject_line, text_message
from news_agent.settings import Settings
from news_agent.store import Store, runs
from news_agent.store.deliveries import Attempt, Delivery
from news_common.files import ConfigError
from news_common.text import one_line

if TYPE_CHECKING:
    from apprise import Apprise

SEND_SECONDS = 25
_SETTING = "NEWS_AGENT_CHANNELS"
_NEXT_ENTRY = re.compile(r"[\s,]+(?=[\w.-]+ *= *\w+://)")
_ENTRY = re.compile(r"([\w.-]{1,100}) *= *(\w+://.+)")
# Chat tools that take HTML take a few tags of it, in short messages.
_ROOM_OF_AN_EMAIL = 20_000


@dataclass(frozen=True)
class _Target:
    sender: "Apprise"
    service: str
    is_email: bool


class Channels:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._store = store
        self._targets: dict[str, _Target] = {}
        for name, url in _entries(
            settings.channels.get_secret_value() if settings.channels else ""
        ):
            if name in self._targets:
                raise ConfigError(f"{_SETTING}: the name {name!r} is given twice.")
            self._targets[name] = _target(name, url)

    def listed(self) -> list[Channel]:
        return [Channel(name=name, description=to.service) for name, to in self._targets.items()]

    def check_names(self, names: Sequence[str]) -> None:
        if unknown := next((name for name in names if name not in self._targets), None):
            known = ", ".join(self._targets) or f"none; the operator defines them in {_SETTING}"
            # What was given in place of a name may be an address with a password.
            given = "an address" if "://" in unknown else repr(one_line(unknown, 100))
            message = f"channels: {given} is not the name of a channel. The names are: {known}."
            raise NewsAgentError(ErrorCode.INVALID_REQUEST, message)

    async def send(self, delivery: Delivery) -> Attempt:
        run = await self._store.read(lambda tx: runs.get(tx, delivery.user_id, delivery.run_id))
        if run is None or run.answer is None:
            return Attempt(None, is_final=True)
        if (target := self._targets.get(delivery.channel)) is None:
            # Not final: while the settings are rolled out, another replica may know the name.
            return Attempt("unknown_channel")
        result = await target.sender.async_notify(
            title=subject_line(run.query, run.answer),
            body=html_message(run.query, run.answer)
            if target.is_email
            else text_message(run.answer),
            body_format="html" if target.is_email else "text",
            timeout=SEND_SECONDS,
        )
        return Attempt(result.status.name.lower(), arrived=bool(result))


def _entries(text: str) -> Iterator[tuple[str, str]]:
    """Read `name=address` entries, parted by lines, spaces or commas. `#` begins a comment line."""
    lines = (line.strip().rstrip(",") for line in text.lstrip("\ufeff").splitlines())
    given = (_NEXT_ENTRY.split(line) for line in lines if line and not line.startswith("#"))
    for number, entry in enumerate((one for line in given for one in line), 1):
        if not (parts := _ENTRY.fullmatch(entry)):
            raise ConfigError(f"{_SETTING}: entry {number} must read NAME=ADDRESS.")
        yield parts[1], parts[2]


def _target(name: str, url: str) -> _Target:
    # Loading its services takes a second, which only an operator who has channels should pay.
    from apprise import Apprise, AppriseAsset, NotifyFormat

    # Its messages quote addresses and replies.
    logging.getLogger("apprise").disabled = True
    asset = AppriseAsset(app_id="News Agent", app_desc="News Agent", app_url="")
    service = Apprise.instantiate(url, asset=asset)
    if service is None:
        raise ConfigError(f"{_SETTING}: Apprise cannot use the address of {name!r}.")
    formats = service.notify_format
    first = formats[0] if isinstance(formats, tuple) else formats
    is_email = first == NotifyFormat.HTML and service.body_maxlen > _ROOM_OF_AN_EMAIL
    if not is_email and "overflow=" not in url:
        # A chat tool refuses a message that is too long for it.
        url += "&overflow=split" if "?" in url else "?overflow=split"
    return _Target(Apprise(url, asset=asset), str(service.service_name), is_email)
