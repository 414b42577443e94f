"""`/docs`: Swagger UI over the OpenAPI document, with every file served from here."""

from importlib.resources import files

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, HTMLResponse

router = APIRouter(prefix="/docs", include_in_schema=False)

_SWAGGER = files("fastapi_swagger.resources")
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'"
)
# The addresses are relative, so that they hold under any path prefix.
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>News Agent API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="explorer"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>
"""
_START = """SwaggerUIBundle({
  url: "openapi.json", dom_id: "#explorer", tryItOutEnabled: true, validatorUrl: null,
});
"""


@router.get("")
async def explorer_page() -> Response:
    return HTMLResponse(_PAGE, headers={"Content-Security-Policy": _POLICY})


@router.get("/start.js")
async def explorer_start() -> Response:
    return Response(_START, media_type="text/javascript")


@router.get("/swagger-ui-bundle.js")
async def explorer_script() -> Response:
    return FileResponse(str(_SWAGGER / "swagger-ui-bundle.js"), media_type="text/javascript")


@router.get("/swagger-ui.css")
async def explorer_style() -> Response:
    return FileResponse(str(_SWAGGER / "swagger-ui.css"), media_type="text/css")
