"""Ids in paths. Routing sees the path still encoded, so `%2F` in an id is not a separator."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Path
from pydantic import AfterValidator
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.types import Scope

from news_agent.contract.documents import DOCUMENTS_PATH

RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource"


class _ThreadIdConvertor(PathConvertor):
    """Matches a thread id, which may hold bare slashes because some gateways decode `%2F`."""

    # The look-behind also sees the slash before the id.
    regex = "(?:export|.+(?<!/export))"


register_url_convertor("thread", _ThreadIdConvertor())


def keep_encoded(scope: Scope) -> None:
    """Put the path back as it was sent, except for the prefix that the app is mounted under."""
    if raw := scope.get("raw_path"):
        path, prefix = raw.partition(b"?")[0].decode(errors="replace"), scope.get("root_path", "")
        if unquote(path).startswith(prefix + "/"):
            path = "/".join([prefix, *path.split("/")[prefix.count("/") + 1 :]])
        scope["path"] = path


def is_upload(scope: Scope) -> bool:
    """Tell the one request whose body may be a file."""
    return scope["method"] == "POST" and route_path(scope) == DOCUMENTS_PATH


def route_path(scope: Scope) -> str:
    """Return the path without the prefix under which the app is mounted."""
    path: str = scope["path"]
    return path.removeprefix(scope.get("root_path", ""))


def _decoded(segment: str) -> str:
    try:
        return unquote(segment, errors="strict")
    except UnicodeDecodeError:
        raise ValueError("must be percent-encoded UTF-8") from None


PathId = Annotated[str, Path(description="Percent-encoded."), AfterValidator(_decoded)]
