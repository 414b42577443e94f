"""Run the plug-in nodes that a request switched on, at one place of a graph."""

import asyncio
import inspect
from collections.abc import Sequence

import anyio.to_thread
import structlog
from pydantic import BaseModel

from news_agent.checking import CheckedText
from news_agent.contract.errors import ErrorCode, NewsAgentError, WarningCode
from news_agent.plugins import NodeResult, NodeView, Place, PluginNode
from news_agent.retrieval.documents import Document
from news_agent.telemetry import steps
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.stream import NO_TEXT
from news_agent.workflows.steps.write import check_quietly
from news_common.text import storable

log = structlog.get_logger()


class Additions(BaseModel, frozen=True):
    """By plug-in, so that one that runs in every round adds its text once."""

    instructions: dict[str, str] = {}
    append: dict[str, str] = {}


def has_plugins(deps: Deps, *places: Place) -> bool:
    return any(deps.plugins.at(place, deps.request.nodes) for place in places)


async def run_plugins(
    deps: Deps,
    place: Place,
    question: str,
    documents: Sequence[Document],
    additions: Additions,
    checked: CheckedText = NO_TEXT,
) -> tuple[list[Document], Additions]:
    kept = list(documents)
    instructions, append = dict(additions.instructions), dict(additions.append)
    for name, node in deps.plugins.at(place, deps.request.nodes).items():
        view = NodeView(
            user_id=deps.job.user_id,
            question=question,
            metadata=dict(deps.request.metadata),
            documents=tuple(kept),
            text=checked.body,
            claims=tuple(checked.claims),
        )
        if result := await _call(deps, name, node, view):
            deps.stream.report(name, storable(result.report))
            kept = [document for document in kept if document not in result.drop]
            instructions[name], append[name] = (
                storable(result.instructions),
                storable(result.append),
            )
    return kept, Additions(instructions=instructions, append=append)


async def append_checked(
    deps: Deps,
    checked: CheckedText,
    additions: Additions,
    evidence: Sequence[Document],
    *,
    strict: bool,
) -> CheckedText:
    for text in filter(None, additions.append.values()):
        added = await check_quietly(deps, text, evidence, strict=strict)
        checked = deps.stream.extend(checked, "\n\n" if added.body else "", added)
    return checked


async def _call(deps: Deps, name: str, node: PluginNode, view: NodeView) -> NodeResult | None:
    seconds = deps.settings.plugin_timeout_seconds
    try:
        with steps.node(name):
            async with asyncio.timeout(seconds):
                result = await anyio.to_thread.run_sync(node.run, view, abandon_on_cancel=True)
                if inspect.isawaitable(result):
                    result = await result
        return NodeResult() if result is None else NodeResult.model_validate(result)
    except TimeoutError:
        problem = f"took more than {seconds:g} s (NEWS_AGENT_PLUGIN_TIMEOUT_SECONDS)"
    except Exception as error:
        log.exception("plugin_failed", plugin=name)
        problem = f"raised {type(error).__name__}"
    message = f"The plug-in node {name!r} {problem}."
    if name in deps.settings.required_plugins:
        raise NewsAgentError(ErrorCode.PLUGIN_FAILED, message, node_name=name)
    deps.stream.warn(WarningCode.PLUGIN_FAILED, message)
    return None
