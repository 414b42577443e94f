"""The user's own documents."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from news_agent.api.bodies import is_json, media_type_of
from news_agent.api.dependencies import Running
from news_agent.api.identity import Caller, User
from news_agent.api.links import location
from news_agent.api.paths import PathId
from news_agent.api.routes.paging import Cursor, Limit
from news_agent.contract.documents import (
    DOCUMENTS_PATH,
    MAX_TITLE_CHARS,
    DocumentRequest,
    Upload,
    UploadSummary,
)
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import PAGE_SIZE, Page
from news_agent.service import Service

router = APIRouter(prefix=DOCUMENTS_PATH, tags=["documents"])

_BYTES = {"type": "string", "format": "binary"}
_FORM = {
    "type": "object",
    "properties": {"file": _BYTES, "title": {"type": "string"}},
    "required": ["file"],
}
_BODIES = {
    "application/json": {"schema": DocumentRequest.model_json_schema()},
    "multipart/form-data": {"schema": _FORM},
    "application/octet-stream": {"schema": _BYTES},
}


@router.post(
    "", status_code=201, openapi_extra={"requestBody": {"required": True, "content": _BODIES}}
)
async def add_document(
    request: Request,
    response: Response,
    caller: Caller,
    service: Running,
    title: Annotated[str | None, Query(max_length=MAX_TITLE_CHARS)] = None,
    name: Annotated[str, Query(description="The name of a file that is the whole body.")] = "",
) -> UploadSummary:
    """Keep text, or the text of a file: plain text, Markdown, HTML, PDF or Word."""
    media_type = media_type_of(request)
    if is_json(media_type):
        body = _parsed(await request.body())
        user = caller.user(body.user_id)
        added = await service.uploads.add_text(user, body.text, body.title or title)
    elif media_type == "multipart/form-data":
        added = await _add_from_form(request, caller, service, title)
    else:
        added = await service.uploads.add_file(
            caller.user(None), await request.body(), name=name, media_type=media_type, title=title
        )
    response.headers["Location"] = location(request, f"{DOCUMENTS_PATH}/{added.id}")
    return added


@router.get("")
async def list_documents(
    user: User, service: Running, cursor: Cursor = None, limit: Limit = PAGE_SIZE
) -> Page[UploadSummary]:
    """The user's documents, newest first."""
    return await service.uploads.list(user, cursor=cursor or None, limit=limit)


@router.get("/{document_id}")
async def get_document(document_id: PathId, user: User, service: Running) -> Upload:
    """The document, with the text that runs read."""
    return await service.uploads.get(user, document_id)


@router.delete("/{document_id}", status_code=204)
async def delete_document(document_id: PathId, user: User, service: Running) -> None:
    """Erase it, and cancel the runs under way in threads that use it. Answers keep their quotes."""
    await service.uploads.delete(user, document_id)


def _parsed(body: bytes) -> DocumentRequest:
    try:
        return DocumentRequest.model_validate_json(body)
    except ValidationError as error:
        faults = [{**fault, "loc": ("body", *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults) from None


async def _add_from_form(
    request: Request, caller: Caller, service: Service, title: str | None
) -> UploadSummary:
    try:
        form = await request.form(max_files=1, max_fields=10)
    except HTTPException as error:
        message = f"The form cannot be read: {error.detail}"
        raise NewsAgentError(ErrorCode.INVALID_REQUEST, message) from None
    try:
        files = [value for _, value in form.multi_items() if isinstance(value, UploadFile)]
        fields = {name: value for name, value in form.items() if isinstance(value, str)}
        if not files:
            message = "The form has no file. Send one with its name, as `curl -F file=@memo.pdf`."
            raise NewsAgentError(ErrorCode.INVALID_REQUEST, message)
        return await service.uploads.add_file(
            caller.user(fields.get("user_id")),
            await files[0].read(),
            name=files[0].filename or "",
            media_type=media_type_of(files[0]),
            title=fields.get("title") or title,
        )
    finally:
        await form.close()
