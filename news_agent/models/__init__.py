"""The one way to a model: deadlines, retries, pacing, breaker, budget and usage."""

from news_agent.models.calls import Message, ToolCall
from news_agent.models.errors import (
    ContentRefused,
    ContextOverflow,
    ModelMisconfigured,
    ModelUnavailable,
    ToolsUnsupported,
    UnusableReply,
)
from news_agent.models.metering import BudgetSpent
from news_agent.models.models import ModelProbe, Models
from news_agent.models.run_models import RunModels
from news_agent.models.servers import Role
from news_agent.models.text_stream import TextStream

__all__ = [
    "BudgetSpent",
    "ContentRefused",
    "ContextOverflow",
    "Message",
    "ModelMisconfigured",
    "ModelProbe",
    "ModelUnavailable",
    "Models",
    "Role",
    "RunModels",
    "TextStream",
    "ToolCall",
    "ToolsUnsupported",
    "UnusableReply",
]
