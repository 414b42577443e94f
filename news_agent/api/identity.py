"""Whose request it is. The gateway authenticates and says so in `X-User-Id`."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Request
from starlette.datastructures import Headers

from news_agent.api.dependencies import Running
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.review import Viewer
from news_agent.runs import allowance, limits
from news_agent.settings import Settings

_UserHeader = Annotated[
    str | None,
    Header(
        alias="X-User-Id",
        description="The user, as UTF-8; the gateway sets it. "
        "Needed unless the body names the user and there is no gateway secret.",
    ),
]


@dataclass(frozen=True)
class Identity:
    header: str | None
    settings: Settings

    def user(self, in_body: str | None = None) -> str:
        if self.header and in_body and self.header != in_body:
            message = (
                "`user_id` in the body differs from X-User-Id, which a gateway sets: leave it out."
            )
            raise NewsAgentError(ErrorCode.FORBIDDEN, message)
        return self.user_or(in_body)

    def user_or(self, fallback: str | None) -> str:
        """Return the header's user, or else `fallback`, which counts only with no gateway."""
        user = self.header or (None if self.settings.gateway_secret else fallback)
        if user is None:
            message = "Say whose request this is in the X-User-Id header"
            if not self.settings.gateway_secret:
                message += " or, when starting a run, as `user_id` in the body"
            raise NewsAgentError(ErrorCode.UNAUTHENTICATED, message + ".")
        limits.check_id(self.settings, "user_id", user)
        return user


def _header_text(value: str) -> str:
    """Decode a header. Gateways and curl send UTF-8; browsers and some libraries Latin-1."""
    try:
        return value.encode("latin-1").decode()
    except UnicodeDecodeError:
        return value


async def _identity(request: Request, service: Running, header: _UserHeader = None) -> Identity:
    # A gateway that appends to a forged header, instead of replacing it, must not go unnoticed.
    if len(set(request.headers.getlist("x-user-id"))) > 1:
        raise NewsAgentError(ErrorCode.FORBIDDEN, "X-User-Id is given twice, with two values.")
    identity = Identity(_header_text(header) if header else None, service.settings)
    if header and service.settings.group_allowances and request.method == "POST":
        groups = groups_in(request.headers, service.settings)
        await allowance.remember_groups(service.store, identity.user(), groups)
    return identity


Caller = Annotated[Identity, Depends(_identity)]


async def _user(caller: Caller) -> str:
    return caller.user()


User = Annotated[str, Depends(_user)]


def named_user(headers: Headers) -> str:
    """Return the user that `X-User-Id` names, unchecked, or an empty string."""
    return _header_text(headers.get("x-user-id", ""))


def groups_in(headers: Headers, settings: Settings) -> list[str]:
    """Read the caller's groups from the header that the operator has said to believe."""
    if not settings.groups_header:
        return []
    given = set(headers.getlist(settings.groups_header))
    if len(given) > 1:
        message = f"{settings.groups_header} is given twice, with two values."
        raise NewsAgentError(ErrorCode.FORBIDDEN, message)
    names = {name.strip() for value in given for name in _header_text(value).split(",")}
    return sorted(names - {""})


async def _groups(request: Request, service: Running) -> list[str]:
    return groups_in(request.headers, service.settings)


Groups = Annotated[list[str], Depends(_groups)]
"""The caller's groups. There are none unless NEWS_AGENT_GROUPS_HEADER is set."""


async def _viewer(user: User, groups: Groups) -> Viewer:
    return Viewer(user, groups)


Viewing = Annotated[Viewer, Depends(_viewer)]
"""The caller, for a route that also serves what others have shared."""
