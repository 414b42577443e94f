"""A bug in one provider fails that provider alone."""

from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from mcp_tools.errors import ToolError
from mcp_tools.providers.base import Found, Provider, Resources
from mcp_tools.query import Query
from news_common.files import ConfigError
from news_common.guard import FetchError

log = structlog.get_logger()


@contextmanager
def contained(provider: str) -> Iterator[None]:
    """Around a provider's code. Only the kind of a bug is told, since its text may quote a key."""
    try:
        yield
    except (ToolError, FetchError):
        raise
    except Exception as error:
        raise _reported(provider, error) from error


def built(provider: type[Provider], resources: Resources) -> Provider:
    try:
        return provider(resources)
    except ConfigError:
        raise
    except Exception as error:
        return _Unbuilt(resources, provider.name, _reported(provider.name, error))


class _Unbuilt(Provider):
    """Stands in for one whose constructor raised."""

    def __init__(self, resources: Resources, name: str, fault: ToolError) -> None:
        super().__init__(resources)
        self.name = name
        self._fault = fault

    async def search(self, query: Query) -> Found:
        raise ToolError(self._fault.code, str(self._fault))


def _reported(provider: str, error: Exception) -> ToolError:
    log.warning("provider_crashed", provider=provider, exc_info=error)
    return ToolError("internal_error", f"Its code raised {type(error).__name__}.")
