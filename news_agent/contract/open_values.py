"""Let a client read values that a newer service has added to a field's list."""

from typing import Annotated, TypeAlias, TypeVar

from pydantic import ValidatorFunctionWrapHandler, WrapValidator

_Known = TypeVar("_Known")


def any_text(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Accept any string as it is, and leave every other value to the field's own type."""
    return value if isinstance(value, str) else validate(value)


Open: TypeAlias = Annotated[_Known, WrapValidator(any_text)]
"""A field of a reply that lists today's values in its schema, and accepts any other text.

Requests use the bare type, so that a mistyped option is refused.
"""
