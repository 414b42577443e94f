"""Tell remote MCP clients where to sign in: protected-resource metadata (RFC 9728)."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from news_agent.api.dependencies import Running
from news_agent.api.links import address
from news_agent.api.paths import RESOURCE_METADATA_PATH

router = APIRouter(prefix=RESOURCE_METADATA_PATH, include_in_schema=False)


class ResourceMetadata(BaseModel, frozen=True):
    # Plain strings: clients compare an issuer letter for letter, and a URL type may add a slash.
    resource: str
    resource_name: str = "News Agent"
    authorization_servers: list[str] | None
    scopes_supported: list[str] | None
    bearer_methods_supported: list[str] = ["header"]


# Clients try the well-known path followed by that of `/mcp`, with any prefix, and then alone.
@router.get("", response_model_exclude_none=True)
@router.get("/mcp", response_model_exclude_none=True)
@router.get("/{prefix:path}/mcp", response_model_exclude_none=True)
async def resource_metadata(request: Request, service: Running) -> ResourceMetadata:
    issuer = service.settings.authorization_server
    return ResourceMetadata(
        resource=address(request, "/mcp"),
        authorization_servers=[issuer] if issuer else None,
        scopes_supported=service.settings.authorization_scopes or None,
    )
