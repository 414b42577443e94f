"""The query parameters of every list."""

from typing import Annotated

from fastapi import Query

from news_agent.contract.records import MAX_PAGE_SIZE

Cursor = Annotated[str | None, Query(description="`next` from the page before.")]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE, description="The most items to return.")]
