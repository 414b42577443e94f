"""Plug-in nodes: what an installed package offers, and which of them the operator allows."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Literal, get_args

from pydantic import BaseModel, JsonValue

from news_agent.contract.answers import Claim
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.retrieval.documents import Document
from news_agent.settings import Settings
from news_common.files import ConfigError

ENTRY_POINT_GROUP = "news_agent.nodes"
Place = Literal["after_gathering", "before_writer", "after_checking"]


@dataclass(frozen=True, kw_only=True)
class NodeView:
    """What a plug-in node sees."""

    user_id: str
    question: str
    metadata: Mapping[str, JsonValue]
    documents: Sequence[Document]
    text: str = ""
    """The checked answer, after checking."""
    claims: Sequence[Claim] = ()


class NodeResult(BaseModel, frozen=True):
    report: str = "Done."
    """The `node_output` of the node's event."""
    drop: Sequence[Document] = ()
    """Documents that the writer must not see. No effect after checking."""
    instructions: str = ""
    """For the writer. No effect after checking."""
    append: str = ""
    """Added to the end of the answer, and checked like the rest."""


@dataclass(frozen=True)
class PluginNode:
    """The object that an entry point in the group `news_agent.nodes` names."""

    place: Place
    run: Callable[[NodeView], NodeResult | Awaitable[NodeResult | None] | None]


class Plugins:
    def __init__(self, settings: Settings) -> None:
        allowed = dict.fromkeys(settings.plugins, "NEWS_AGENT_PLUGINS")
        allowed |= dict.fromkeys(settings.required_plugins, "NEWS_AGENT_REQUIRED_PLUGINS")
        self._nodes = {name: _load(name, setting) for name, setting in allowed.items()}
        self._required = settings.required_plugins

    @property
    def names(self) -> list[str]:
        return list(self._nodes)

    def check_names(self, names: Sequence[str]) -> None:
        if unknown := [name for name in names if name not in self._nodes]:
            raise NewsAgentError(
                ErrorCode.INVALID_REQUEST,
                f"nodes: {unknown[0][:80]!r} is not among the plug-in nodes that "
                f"NEWS_AGENT_PLUGINS allows ({', '.join(self._nodes) or 'none'}).",
            )

    def at(self, place: Place, names: Sequence[str]) -> dict[str, PluginNode]:
        """Return the nodes to run at a place: the required ones, then those asked for."""
        self.check_names(names)
        wanted = [*self._required, *names]
        return {name: self._nodes[name] for name in wanted if self._nodes[name].place == place}


def _load(name: str, setting: str) -> PluginNode:
    offered = entry_points(group=ENTRY_POINT_GROUP)
    if name not in offered.names:
        raise ConfigError(
            f"{setting} names {name!r}, but no installed package offers it "
            f"(on offer: {', '.join(sorted(offered.names)) or 'none'})."
        )
    try:
        node = offered[name].load()
    except Exception as error:
        raise ConfigError(f"{setting} names {name!r}, which failed to load: {error!r}") from error
    if not isinstance(node, PluginNode) or node.place not in get_args(Place):
        places = ", ".join(get_args(Place))
        raise ConfigError(
            f"{setting} names {name!r}, which must be a PluginNode placed at: {places}."
        )
    return node
