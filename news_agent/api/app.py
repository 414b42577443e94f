"""The ASGI application: every door behind one gate."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware

from news_agent.api.access import OPEN_PATHS, allowed_origins, refuse_open_network
from news_agent.api.mcp_door import http as mcp
from news_agent.api.middleware import Gate, RequestIds
from news_agent.api.openai_door import routes as openai
from news_agent.api.openapi import complete_document
from news_agent.api.problems import answer_errors_as_problems
from news_agent.api.routes import (
    admin,
    checks,
    desk,
    documents,
    explorer,
    exports,
    health,
    me,
    metrics,
    policy,
    review,
    runs,
    sign_in,
    starting,
    threads,
    watches,
)
from news_agent.service import open_service
from news_agent.settings import Settings
from news_agent.telemetry.requests import WatchRequests

ROUTERS = (
    starting.router,
    runs.router,
    review.router,
    exports.router,
    threads.router,
    me.router,
    watches.router,
    checks.router,
    documents.router,
    openai.router,
    mcp.router,
    sign_in.router,
    explorer.router,
    health.router,
    metrics.router,
    admin.router,
    policy.router,
)

_EXPOSED_HEADERS = (
    "X-Run-Id",
    "X-Request-Id",
    "X-Export-Warnings",
    "Content-Disposition",
    "Location",
    "Retry-After",
    "WWW-Authenticate",
)


def create_app(settings: Settings | None = None) -> FastAPI:
    """Make the ASGI app. The service opens and closes with the app's lifespan."""
    return build_app(settings or Settings.load(), own_runs_only=False)


def build_app(settings: Settings, *, own_runs_only: bool) -> FastAPI:
    refuse_open_network(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with (
            open_service(settings, own_runs_only=own_runs_only) as service,
            mcp.open_sessions(service) as sessions,
        ):
            app.state.service = service
            app.state.mcp_sessions = sessions
            try:
                yield
            finally:
                app.state.service = None

    app = FastAPI(
        title="News Agent",
        summary="News questions in; streamed, cited and checked answers out.",
        version=version("news-agent"),
        lifespan=lifespan,
        middleware=_middleware(settings),
        redirect_slashes=False,
        servers=[{"url": settings.link("")}] if settings.public_url else None,
        root_path_in_servers=not settings.public_url,
        # FastAPI's own two pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        # Its log records would quote invalid requests, and its spans a feed's token.
        telemetry={"logs": False, "tracing": False},
    )
    app.state.settings = settings
    app.state.service = None
    for router in ROUTERS:
        app.include_router(router)
    if settings.desk:
        app.include_router(desk.router)
    answer_errors_as_problems(app)
    complete_document(app, gated=bool(settings.gateway_secret))
    return app


def _middleware(settings: Settings) -> list[Middleware]:
    """List the middleware, outermost first. CORS wraps the gate, so a page can read a refusal."""
    cors = Middleware(
        CORSMiddleware,
        allow_origins=allowed_origins(settings),
        allow_methods=["*"],
        allow_headers=["*"],
        expose_headers=_EXPOSED_HEADERS,
        allow_private_network=True,
    )
    return [
        Middleware(RequestIds),
        Middleware(WatchRequests, probes=OPEN_PATHS),
        *([cors] if settings.cors_origins else []),
        Middleware(Gate, settings),
    ]
