"""The query parameters of every list."""

from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Query as QueryParameter

from news_agent.api.problems import InvalidFields
from news_agent.contract.records import MAX_PAGE_SIZE


def _refuse_unknown_parameters(request: Request) -> None:
    """Refuse a query parameter that the route lacks: a misspelt filter would filter nothing."""
    declared = get_flat_params(request.scope["route"].dependant)
    known = sorted({each.alias for each in declared if isinstance(each.field_info, QueryParameter)})
    if unknown := [name for name in request.query_params if name not in known]:
        cause = f"there is no such parameter. This route takes {', '.join(known)}"
        raise InvalidFields.of(unknown[0], cause)


async def _cursor(
    request: Request,
    cursor: Annotated[str | None, Query(description="`next` from the page before.")] = None,
) -> str | None:
    _refuse_unknown_parameters(request)
    return cursor


Cursor = Annotated[str | None, Depends(_cursor)]
"""Every list takes a cursor, so this is also where its other parameters are vetted."""
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE, description="The most items to return.")]
