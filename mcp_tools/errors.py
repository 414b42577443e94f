"""The one error that a tool reports."""


class ToolError(Exception):
    """Callers see `code: message`, and may rely on the snake_case code."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
