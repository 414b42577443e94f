"""The tools. Their docstrings are what a model chooses by."""

import asyncio
from contextlib import aclosing, suppress
from datetime import date
from typing import Annotated, Any, Literal

from mcp.server.fastmcp import Context
from mcp.types import CallToolResult
from pydantic import Field

from news_agent.api.identity import groups_in
from news_agent.api.mcp_door.results import (
    Briefs,
    BriefSummary,
    ExportedFile,
    Research,
    Verdicts,
    file_result,
    text_result,
)
from news_agent.contract.answers import ExportFormat
from news_agent.contract.documents import DocumentRequest, UploadSummary
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.events import NodeEvent
from news_agent.contract.records import MAX_PAGE_SIZE, Page
from news_agent.contract.requests import (
    CheckRequest,
    CheckSource,
    Depth,
    Id,
    Items,
    Message,
    RecheckRequest,
    RunRequest,
    Text,
    Words,
)
from news_agent.contract.review import Edit
from news_agent.contract.users import LOCAL_USER
from news_agent.exports import ExportOptions
from news_agent.review import Viewer
from news_agent.service import Service
from news_common.text import one_line

RunId = Annotated[str, Field(description="The `id` from an earlier result or from list_briefs.")]
ThreadId = Annotated[
    Id | None, Field(description="From an earlier result, to continue that conversation.")
]
Effort = Annotated[Depth, Field(description="`basic` searches once; `advanced` fills the gaps.")]
Days = Annotated[int | None, Field(description="Use only what was published in this many days.")]
AsOf = Annotated[date | None, Field(description="Treat this date as today; use nothing later.")]
OnlyDomains = Annotated[list[str] | None, Field(description="Only these sites, as in bbc.com.")]
NotDomains = Annotated[list[str] | None, Field(description="Never these sites.")]
Documents = Annotated[
    list[str] | None,
    Field(description="Ids from add_document or list_documents, to use as sources."),
]
Instructions = Annotated[str | None, Field(description="Tone, length or audience.")]
Language = Annotated[str | None, Field(description="Of the text; by default the question's.")]
Timezone = Annotated[str, Field(description='The zone of "today", as in Europe/Paris.')]

Call = Context[Any, Any, Any]


class Tools:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._runs = service.runs

    async def ask(
        self,
        call: Call,
        query: Annotated[str, Field(description="The question, or a URL to read.")],
        thread_id: ThreadId = None,
        depth: Effort = "auto",
        days: Days = None,
        as_of: AsOf = None,
        include_domains: OnlyDomains = None,
        exclude_domains: NotDomains = None,
        instructions: Instructions = None,
        language: Language = None,
        timezone: Timezone = "UTC",
        checking: Annotated[
            Literal["mark", "strict"],
            Field(description="`mark` flags unsupported sentences; `strict` leaves them out."),
        ] = "mark",
        documents: Documents = None,
    ) -> Research:
        """Answer a question about the news in seconds, from a fresh search. Every sentence is
        cited and checked against its source. Use this for facts, updates and follow-up questions;
        for a topic that deserves a report, use create_brief.
        """
        request = RunRequest(
            query=query,
            thread_id=thread_id,
            depth=depth,
            days=days,
            as_of=as_of,
            include_domains=include_domains or [],
            exclude_domains=exclude_domains or [],
            instructions=instructions,
            language=language,
            timezone=timezone,
            checking=checking,
            documents=documents or [],
        )
        return await self._research(call, request)

    async def check_claims(
        self,
        call: Call,
        claims: Annotated[
            list[str] | str, Field(description="One factual sentence each, or a whole text.")
        ],
        sources: Annotated[
            list[CheckSource], Field(description="Each has its `text`, or a `url` to read.")
        ],
    ) -> Verdicts:
        """Check sentences against sources that you supply. Each gets a verdict (supported,
        unsupported or unsure), the verbatim passage and a reason. Use this to verify a draft or a
        quotation. It does not search: with no sources at hand, use check_draft.
        """
        request = CheckRequest.model_validate({"claims": claims, "sources": sources})
        return Verdicts(claims=await self._service.check(_user(call), request))

    async def check_draft(
        self,
        call: Call,
        text: Annotated[str, Field(description="The draft, or a single claim.")],
        thread_id: ThreadId = None,
        days: Days = None,
        as_of: AsOf = None,
        include_domains: OnlyDomains = None,
        exclude_domains: NotDomains = None,
        documents: Documents = None,
    ) -> Research:
        """Fact-check a text against the news. It finds the claims, searches for them, and gives
        each a verdict with dated quotes for and against. A wrong or outdated claim may come with a
        checked correction. If the status is still queued or running, fetch it with get_brief.
        """
        request = RunRequest(
            query=text,
            kind="check",
            thread_id=thread_id,
            days=days,
            as_of=as_of,
            include_domains=include_domains or [],
            exclude_domains=exclude_domains or [],
            documents=documents or [],
        )
        return await self._research(call, request)

    async def recheck_answer(self, call: Call, id: RunId, as_of: AsOf = None) -> Research:
        """Check an earlier answer or brief again, against today's pages and news, to learn what no
        longer holds. Use this before you rely on an old result.
        """
        checked = RecheckRequest(as_of=as_of)
        run = await self._runs.recheck(_user(call), id, checked.as_of)
        return await self._result(call, run.id)

    async def add_document(
        self,
        call: Call,
        text: Annotated[str, Field(description="Plain text or Markdown.")],
        title: Annotated[str | None, Field(description="By default, its first line.")] = None,
    ) -> UploadSummary:
        """Keep a private text of the user's, such as a memo. Pass its id in `documents` to ask,
        create_brief or check_draft, which then cite it like a page. It reaches no web search.
        """
        request = DocumentRequest(text=text, title=title)
        return await self._service.uploads.add_text(_user(call), request.text, request.title)

    async def list_documents(
        self,
        call: Call,
        cursor: Annotated[str | None, Field(description="`next` from the page before.")] = None,
    ) -> Page[UploadSummary]:
        """List the user's own documents, newest first, with the ids that `documents` takes."""
        return await self._service.uploads.list(_user(call), cursor=cursor)

    async def create_brief(
        self,
        call: Call,
        query: Annotated[str, Field(description="The topic or question to research.")],
        approve_plan: Annotated[
            bool, Field(description="Stop at the plan, so that the user can edit it first.")
        ] = False,
        thread_id: ThreadId = None,
        depth: Effort = "auto",
        days: Days = None,
        as_of: AsOf = None,
        include_domains: OnlyDomains = None,
        exclude_domains: NotDomains = None,
        instructions: Instructions = None,
        language: Language = None,
        timezone: Timezone = "UTC",
        fresh: Annotated[bool, Field(description="Don't reuse a recent brief.")] = False,
        documents: Documents = None,
    ) -> Research:
        """Research a topic from several angles and write a cited, checked brief: summary,
        findings, disagreements and gaps. It can take minutes: if the status is still queued or
        running, fetch it with get_brief and don't create it again. For a quick question, use ask.
        """
        request = RunRequest(
            query=query,
            kind="brief",
            approve_plan=approve_plan,
            thread_id=thread_id,
            depth=depth,
            days=days,
            as_of=as_of,
            include_domains=include_domains or [],
            exclude_domains=exclude_domains or [],
            instructions=instructions,
            language=language,
            timezone=timezone,
            fresh=fresh,
            documents=documents or [],
        )
        return await self._research(call, request)

    async def approve_brief(
        self,
        call: Call,
        id: RunId,
        questions: Annotated[
            list[Words] | None, Field(description="The edited plan. Leave it out to accept it.")
        ] = None,
    ) -> Research:
        """Accept or edit the plan of a brief whose status is waiting, and let the research start.
        Returns the brief, or its status if it needs longer.
        """
        await self._service.approve(_user(call), id, questions or None)
        return await self._result(call, id)

    async def get_brief(self, call: Call, id: RunId) -> Research:
        """Get a brief, or an answer that took long, by its id. If it is unfinished this waits a
        while for it, so you can call again straight away.
        """
        return await self._result(call, id)

    async def list_briefs(
        self,
        call: Call,
        cursor: Annotated[str | None, Field(description="`next` from the page before.")] = None,
        limit: Annotated[
            int, Field(ge=1, le=MAX_PAGE_SIZE, description="The most briefs to list.")
        ] = 20,
    ) -> Briefs:
        """List the user's briefs, newest first, with their ids, questions and status. Use this to
        find an earlier brief; get_brief gives its text.
        """
        page = await self._runs.list(_user(call), kind="brief", cursor=cursor, limit=limit)
        return Briefs(items=list(map(BriefSummary.model_validate, page.items)), next=page.next)

    async def search_briefs(
        self,
        call: Call,
        words: Annotated[Text, Field(description="Words that a result must all have.")] = "",
        shared: Annotated[
            bool | None, Field(description="True: only what others shared with the user.")
        ] = None,
        cursor: Annotated[str | None, Field(description="`next` from the page before.")] = None,
    ) -> Briefs:
        """Search the user's earlier briefs, answers and checks, and those shared with them, newest
        first. This does not search the news. get_brief gives the text of a result.
        """
        page = await self._service.reading.find(
            self._viewer(call), q=words, shared=shared, cursor=cursor, limit=20
        )
        return Briefs(items=list(map(BriefSummary.model_validate, page.items)), next=page.next)

    async def get_claims(self, call: Call, id: RunId) -> Verdicts:
        """Get every checked sentence of a finished brief or answer, with its id, its verdict and
        its quotes. edit_brief names sentences by these ids.
        """
        run = await self._service.reading.get(self._viewer(call), id)
        return Verdicts(claims=run.answer.claims if run.answer else [])

    async def edit_brief(
        self,
        call: Call,
        id: RunId,
        edits: Annotated[Items[Edit], Field(min_length=1, description="Applied together.")],
    ) -> Research:
        """Correct the newest version of a brief or an answer: rewrite or remove a sentence, drop a
        source, or set the title. What changes is checked again, and the rest stays as it is. The
        result is a new version with a new id. A verdict with a note is recorded as the user's own
        ruling, so send one only when the user has given it.
        """
        run = await self._service.reviewing.edit(self._viewer(call), id, edits)
        return await self._result(call, run.id)

    async def export_brief(
        self,
        call: Call,
        id: RunId,
        format: Annotated[ExportFormat, Field(description="png and jpg are infographics.")] = "md",
        slides: Annotated[int | None, Field(description="For pptx: how many slides.")] = None,
        theme: Annotated[str, Field(description="light or dark.")] = "light",
        audience: Annotated[str, Field(description="general, executive or analyst.")] = "general",
        title: Annotated[str | None, Field(description="In place of its own title.")] = None,
        author: Annotated[str | None, Field(description="Named under the title.")] = None,
        organisation: Annotated[str | None, Field(description="Named after the author.")] = None,
    ) -> Annotated[CallToolResult, ExportedFile]:
        """Turn a finished brief or answer into a file: a document, slides, a spreadsheet or an
        infographic. Text formats come as text, and the others as an attachment.
        """
        options = ExportOptions.model_validate(
            {"slides": slides, "theme": theme, "audience": audience}
            | {"title": title, "author": author, "organisation": organisation}
        )
        return file_result(
            await self._service.export_run(self._viewer(call), id, format, options), format
        )

    async def deep_researcher_research(
        self,
        call: Call,
        query: Annotated[str, Field(min_length=3, max_length=2000, description="The topic.")],
        search_depth: Annotated[
            Literal["basic", "advanced"], Field(description="`basic` is quicker.")
        ] = "advanced",
        conversation_context: Annotated[
            Text, Field(description="What was said so far, if the query depends on it.")
        ] = "",
    ) -> Annotated[CallToolResult, Research]:
        """Research a topic in the news and return a cited, checked Markdown report, with no
        approval step. If it needs longer than one call may take, you get an id to fetch with
        get_brief. For date or site filters, or to edit the plan first, use create_brief.
        """
        context = conversation_context.strip()
        request = RunRequest(
            query=query,
            kind="brief",
            approve_plan=False,
            depth=search_depth,
            history=[Message(role="user", content=context)] if context else [],
        )
        research = await self._research(call, request)
        return text_result(research.text or research.next_step or "", research)

    def _viewer(self, call: Call) -> Viewer:
        http = call.request_context.request
        return Viewer(_user(call), groups_in(http.headers, self._service.settings) if http else ())

    async def _research(self, call: Call, request: RunRequest) -> Research:
        http = call.request_context.request
        run = await self._runs.start(
            _user(call),
            request,
            idempotency_key=(http.headers.get("idempotency-key") or None) if http else None,
            trace=http.state.trace if http else None,
        )
        return await self._result(call, run.id)

    async def _result(self, call: Call, run_id: str) -> Research:
        """Report progress until the run ends, the client's patience would, or we must stop."""
        viewer, reading = self._viewer(call), self._service.reading
        with suppress(TimeoutError, NewsAgentError):
            async with (
                asyncio.timeout(self._service.settings.mcp_wait_seconds),
                aclosing(reading.follow(viewer, run_id)) as events,
            ):
                async for event in events:
                    if isinstance(event, NodeEvent):
                        await call.report_progress(
                            event.seq, None, one_line(event.node_output, 200)
                        )
        return Research.of(await reading.get(viewer, run_id))


def _user(call: Call) -> str:
    http = call.request_context.request
    return LOCAL_USER if http is None else str(http.state.user)
