"""How a model call fails, by what the caller should do about it."""

from news_agent.contract.errors import ErrorCode, NewsAgentError


class ModelUnavailable(NewsAgentError):
    """Carry on without the model."""

    def __init__(self, message: str) -> None:
        super().__init__(ErrorCode.MODEL_UNAVAILABLE, message)


class ModelTimedOut(ModelUnavailable):
    """The whole deadline was spent waiting."""


class ContextOverflow(ModelUnavailable):
    """A shorter prompt may work."""


class UnusableReply(ModelUnavailable):
    """The model answered, with no text or not with the JSON asked for."""


class ContentRefused(ModelUnavailable):
    """The provider's content filter refused the prompt or the reply, and would do so again."""

    def __init__(self, model: str) -> None:
        super().__init__(f"The content filter of {model} refused this material.")


class ToolsUnsupported(ModelUnavailable):
    """The model's server refuses requests that offer tools."""


class ModelMisconfigured(NewsAgentError):
    """Fail the run: only the operator can mend this, and a fallback would hide it."""

    def __init__(self, message: str) -> None:
        super().__init__(ErrorCode.MODEL_MISCONFIGURED, message)
