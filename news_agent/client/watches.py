"""The routes of watches and webhooks."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from news_agent.client.drivers import route
from news_agent.client.session import Session, path
from news_agent.client.steps import Send, Steps
from news_agent.contract.records import Page, Run
from news_agent.contract.watches import Watch, WatchSpec, WebhookSecret


class WatchRoutes(Session):
    @route
    def create_watch(self, /, query: str, every: str, **options: Any) -> Steps[Watch]:
        """`every` is an interval such as `1h`, or a cron line. The options are a run's filters."""
        given = {name: value for name, value in _known(options).items() if value is not None}
        send = Send("POST", path("watches"), body={**given, "query": query, "every": every})
        return self._fetch(Watch, send, repeatable=False)

    @route
    def list_watches(
        self, *, cursor: str | None = None, limit: int | None = None
    ) -> Steps[Page[Watch]]:
        """Newest first."""
        send = Send("GET", path("watches"), {"cursor": cursor, "limit": limit})
        return self._fetch(Page[Watch], send)

    @route
    def get_watch(self, watch_id: str) -> Steps[Watch]:
        return self._fetch(Watch, Send("GET", path("watches", watch_id)))

    @route
    def change_watch(self, /, watch_id: str, **fields: Any) -> Steps[Watch]:
        """Change the fields given, such as `paused=True`. None clears an option."""
        return self._fetch(Watch, Send("PATCH", path("watches", watch_id), body=_known(fields)))

    @route
    def delete_watch(self, watch_id: str) -> Steps[None]:
        yield from self._exchange(Send("DELETE", path("watches", watch_id)), repeatable=False)

    @route
    def check_watch(self, watch_id: str, as_of: date | str | None = None) -> Steps[Run]:
        """Start a check now and return at once; `wait` for it or `follow` it."""
        send = Send("POST", path("watches", watch_id, "run"), body={"as_of": as_of})
        return self._fetch(Run, send, repeatable=False)

    @route
    def revoke_feed(self, watch_id: str) -> Steps[Watch]:
        """The watch, with a new `feed_url`. The old one stops working."""
        return self._fetch(Watch, Send("POST", path("watches", watch_id, "revoke-feed"), body={}))

    @route
    def webhook_secret(self, *, replace: bool = False) -> Steps[str | None]:
        """What signs this user's deliveries. None if the operator's own secret does."""
        send = Send("POST" if replace else "GET", path("me", "webhook-secret"))
        return (yield from self._fetch(WebhookSecret, send)).webhook_secret


def _known(options: Mapping[str, Any]) -> Mapping[str, Any]:
    if unknown := options.keys() - WatchSpec.model_fields.keys():
        raise TypeError(f"Not an option of a watch: {', '.join(sorted(unknown))}.")
    return options
