"""The query parameters of every list."""

from typing import Annotated

from fastapi import Query

Cursor = Annotated[str | None, Query(description="`next` from the page before.")]
Limit = Annotated[int, Query(ge=1, le=200, description="The most items to return.")]
PAGE_SIZE = 50
