"""The MCP server: which tools it has, and how their failures read."""

from importlib.metadata import version
from typing import Any

from mcp.server.fastmcp import FastMCP
from mcp.server.fastmcp.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations
from pydantic import ValidationError

from news_agent.api.mcp_door.tools import Tools
from news_agent.api.middleware import public_error
from news_agent.api.problems import InvalidFields
from news_agent.service import Service
from news_common.logs import root_logger_kept
from news_common.stdio import serve_stdio
from news_common.text import storable

_INSTRUCTIONS = (
    "News research whose sentences are checked against their sources. Use `ask` for a question, "
    "`create_brief` or `deep_researcher_research` for a report, and `check_draft` to fact-check "
    "a text (`check_claims` if you have its sources). "
    "When a result's status is queued or running, call `get_brief` with its id. "
    "When you quote a result, keep its citations and its marks: [unsupported], [unconfirmed] and "
    "[analysis], which is the writer's own view. They are in the answer's language."
)
_READS_STORE = ToolAnnotations(readOnlyHint=True, openWorldHint=False)
_READS_WEB = ToolAnnotations(readOnlyHint=True, openWorldHint=True)
_ADDS_RUN = ToolAnnotations(readOnlyHint=False, destructiveHint=False, openWorldHint=True)
_ADDS_TO_STORE = _ADDS_RUN.model_copy(update={"openWorldHint": False})
_RESUMES_RUN = _ADDS_RUN.model_copy(update={"idempotentHint": True})


class AgentServer(FastMCP[None]):
    def __init__(self, service: Service) -> None:
        # It would give a host program its own handler, with slow tracebacks.
        with root_logger_kept():
            super().__init__(
                "news-agent",
                _INSTRUCTIONS,
                stateless_http=True,
                max_request_body_size=service.settings.max_body_bytes,
                # The gate checks Host and Origin, and knows when a gateway is in front.
                transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
            )
        self._mcp_server.version = version("news-agent")
        tools = Tools(service)
        for tool, title, hints in (
            (tools.ask, "Ask about the news", _ADDS_RUN),
            (tools.check_claims, "Check claims against sources", _READS_WEB),
            (tools.check_draft, "Check a draft against the news", _ADDS_RUN),
            (tools.recheck_answer, "Check an earlier answer again", _ADDS_RUN),
            (tools.add_document, "Add a document of the user's", _ADDS_TO_STORE),
            (tools.list_documents, "List the user's documents", _READS_STORE),
            (tools.create_brief, "Create a research brief", _ADDS_RUN),
            (tools.approve_brief, "Approve a brief's plan", _RESUMES_RUN),
            (tools.get_brief, "Get a brief or an answer", _READS_STORE),
            (tools.list_briefs, "List briefs", _READS_STORE),
            (tools.search_briefs, "Search earlier briefs and answers", _READS_STORE),
            (tools.get_claims, "Get a brief's checked sentences", _READS_STORE),
            (tools.edit_brief, "Correct a brief or an answer", _ADDS_RUN),
            (tools.export_brief, "Export a brief as a file", _READS_STORE),
            (tools.deep_researcher_research, "Research a topic in depth", _ADDS_RUN),
        ):
            description = " ".join((tool.__doc__ or "").split())
            self.add_tool(tool, title=title, description=description, annotations=hints)

    async def run_stdio_async(self) -> None:
        await serve_stdio(self._mcp_server)

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> Any:
        """The SDK would pass on the text of any exception, and the rejected values with it."""
        # Models fill the options they don't want with null or an empty string.
        given = {key: value for key, value in arguments.items() if value not in (None, "")}
        try:
            return await super().call_tool(storable(name), given)
        except ToolError as failure:
            cause = failure.__cause__
            if isinstance(cause, ValidationError):
                cause = InvalidFields(cause.errors())
            if not isinstance(cause, Exception):
                raise
            error = public_error(cause)
            raise ToolError(f"{error.code}: {error.message}") from None
