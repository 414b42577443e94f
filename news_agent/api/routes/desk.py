"""Serve the desk: its page at `/`, and its files under `/desk/`."""

import base64
import hashlib
import mimetypes
import re
from importlib.resources import files

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

router = APIRouter(include_in_schema=False)

_FOLDER = files("news_agent") / "desk"
_PAGE = "index.html"
_FILES = StaticFiles(directory=str(_FOLDER))

# A browser refuses a module of any other type, and Windows' registry often names another.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/javascript", ".mjs")
mimetypes.add_type("font/woff2", ".woff2")


def _import_map_hash() -> str:
    """Hash the page's import map, which browsers accept only inline."""
    page = (_FOLDER / _PAGE).read_text("utf-8")
    [text] = re.findall(r'<script type="importmap">(.*?)</script>', page)
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self' 'sha256-{_import_map_hash()}'; style-src 'self'; "
        "img-src 'self'; font-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "same-origin",
    # Each file is kept but revalidated, so an upgrade never mixes old modules with new.
    "Cache-Control": "no-cache",
}


@router.api_route("/", methods=["GET", "HEAD"])
async def desk_page(request: Request) -> Response:
    return await desk_file(_PAGE, request)


@router.api_route("/desk/{path:path}", methods=["GET", "HEAD"])
async def desk_file(path: str, request: Request) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    return response
