"""News Agent: streamed, cited and checked answers about the news.

What this module exports is public, and everything else is private.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from news_agent.api.app import create_app as create_app
    from news_agent.client import AsyncClient as AsyncClient
    from news_agent.client import Client as Client
    from news_agent.client import Download as Download
    from news_agent.contract.answers import Answer as Answer
    from news_agent.contract.answers import Change as Change
    from news_agent.contract.answers import Claim as Claim
    from news_agent.contract.answers import Correction as Correction
    from news_agent.contract.answers import Evidence as Evidence
    from news_agent.contract.answers import File as File
    from news_agent.contract.answers import Override as Override
    from news_agent.contract.answers import Reprint as Reprint
    from news_agent.contract.answers import Source as Source
    from news_agent.contract.answers import StepUsage as StepUsage
    from news_agent.contract.answers import TimelineEntry as TimelineEntry
    from news_agent.contract.answers import Usage as Usage
    from news_agent.contract.documents import Upload as Upload
    from news_agent.contract.documents import UploadSummary as UploadSummary
    from news_agent.contract.errors import ErrorCode as ErrorCode
    from news_agent.contract.errors import NewsAgentError as NewsAgentError
    from news_agent.contract.errors import WarningCode as WarningCode
    from news_agent.contract.events import AnswerEvent as AnswerEvent
    from news_agent.contract.events import ClaimEvent as ClaimEvent
    from news_agent.contract.events import DoneEvent as DoneEvent
    from news_agent.contract.events import ErrorEvent as ErrorEvent
    from news_agent.contract.events import Event as Event
    from news_agent.contract.events import NodeEvent as NodeEvent
    from news_agent.contract.events import PlanEvent as PlanEvent
    from news_agent.contract.events import ResetEvent as ResetEvent
    from news_agent.contract.events import RunEvent as RunEvent
    from news_agent.contract.events import SourceEvent as SourceEvent
    from news_agent.contract.events import TokenEvent as TokenEvent
    from news_agent.contract.events import WarningEvent as WarningEvent
    from news_agent.contract.records import Failure as Failure
    from news_agent.contract.records import Feedback as Feedback
    from news_agent.contract.records import Page as Page
    from news_agent.contract.records import Run as Run
    from news_agent.contract.records import RunWarning as RunWarning
    from news_agent.contract.records import Thread as Thread
    from news_agent.contract.records import ThreadMessage as ThreadMessage
    from news_agent.contract.records import ThreadSummary as ThreadSummary
    from news_agent.contract.review import Edit as Edit
    from news_agent.contract.review import QuoteInContext as QuoteInContext
    from news_agent.contract.review import Share as Share
    from news_agent.contract.review import SignOff as SignOff
    from news_agent.contract.review import Version as Version
    from news_agent.contract.watches import Channel as Channel
    from news_agent.contract.watches import Watch as Watch
    from news_agent.library.graph import open_graph as open_graph
    from news_agent.library.research import arun_research as arun_research
    from news_agent.library.research import run_research as run_research
    from news_agent.plugins import NodeResult as NodeResult
    from news_agent.plugins import NodeView as NodeView
    from news_agent.plugins import PluginNode as PluginNode
    from news_agent.retrieval.documents import Document as Document
    from news_agent.settings import Settings as Settings
    from news_common.files import ConfigError as ConfigError

# Imported on first use, so that the client and `--help` never pay for the service's libraries.
_EXPORTS = {
    "news_agent.contract.answers": [
        "Answer",
        "Change",
        "Claim",
        "Correction",
        "Evidence",
        "File",
        "Override",
        "Reprint",
        "Source",
        "StepUsage",
        "TimelineEntry",
        "Usage",
    ],
    "news_agent.api.app": ["create_app"],
    "news_agent.client": ["AsyncClient", "Client", "Download"],
    "news_agent.contract.errors": ["ErrorCode", "NewsAgentError", "WarningCode"],
    "news_agent.contract.events": [
        "AnswerEvent",
        "ClaimEvent",
        "DoneEvent",
        "ErrorEvent",
        "Event",
        "NodeEvent",
        "PlanEvent",
        "ResetEvent",
        "RunEvent",
        "SourceEvent",
        "TokenEvent",
        "WarningEvent",
    ],
    "news_agent.retrieval.documents": ["Document"],
    "news_agent.plugins": ["NodeResult", "NodeView", "PluginNode"],
    "news_agent.contract.records": [
        "Failure",
        "Feedback",
        "Page",
        "Run",
        "RunWarning",
        "Thread",
        "ThreadMessage",
        "ThreadSummary",
    ],
    "news_agent.contract.review": ["Edit", "QuoteInContext", "Share", "SignOff", "Version"],
    "news_agent.contract.documents": ["Upload", "UploadSummary"],
    "news_agent.library.graph": ["open_graph"],
    "news_agent.library.research": ["arun_research", "run_research"],
    "news_agent.settings": ["Settings"],
    "news_agent.contract.watches": ["Channel", "Watch"],
    "news_common.files": ["ConfigError"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]
