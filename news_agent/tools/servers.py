"""How each MCP server is reached: ours from the settings, the operator's from their file."""

import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, BaseModel, Field, ValidationError, model_validator

from news_agent.settings import Settings
from news_common.files import ConfigError, read_text
from news_common.settings import HttpAddress

NEWS_SERVER = "news-tools"
# -P keeps the working folder, which may have an `email.py`, off the import path.
NEWS_TOOLS_ARGUMENTS = ["-P", "-m", "mcp_tools"]

# The MCP library adds PATH, HOME and the like.
_BASICS = (
    "LANG", "LC_ALL", "TZ", "TMPDIR", "PYTHONPATH", "XDG_CACHE_HOME",
    "SSL_CERT_FILE", "SSL_CERT_DIR",
)  # fmt: skip
# A proxy's address may hold a password, so only our own child gets it.
_FOR_NEWS_TOOLS = re.compile(
    r"NEWS_TOOLS_.+|OTEL_(?!SERVICE_NAME).+|(TAVILY|BRAVE)_API_KEY(_FILE)?"
    r"|(?i:(https?|all|no)_proxy)"
)
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)\}")
_SERVER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
_HeaderText = Annotated[str, Field(pattern=r"^[ -~]*$")]


class Server(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """How to reach one server. Other keys are ignored, so another client's file can be reused."""

    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: Path | None = None
    url: HttpAddress | None = None
    headers: dict[str, _HeaderText] = {}
    transport: Literal["stdio", "sse", "http", "streamable_http", "streamable-http"] | None = Field(
        None, validation_alias=AliasChoices("transport", "type")
    )
    allowed_tools: list[str] = Field(validation_alias=AliasChoices("allowed_tools", "allowedTools"))
    description: str = ""

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('give either "command" or "url"')
        return self


def news_server(settings: Settings, env: Mapping[str, str]) -> Server:
    tools = ["get_latest_news", "scrape_website"]
    if not settings.mcp_uri:
        own = {name: value for name, value in env.items() if _FOR_NEWS_TOOLS.fullmatch(name)}
        return Server(
            command=sys.executable,
            args=NEWS_TOOLS_ARGUMENTS,
            env=_basics(env) | own,
            allowed_tools=tools,
        )
    token = settings.tools_token.get_secret_value() if settings.tools_token else ""
    if not (token.isascii() and token.isprintable()):
        raise ConfigError("NEWS_TOOLS_TOKEN: use only printable ASCII characters.")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return Server(url=settings.mcp_uri, headers=headers, allowed_tools=tools)


def read_servers(path: Path, env: Mapping[str, str]) -> dict[str, Server]:
    path = path.expanduser()
    servers = {}
    for name, entry in _entries(path).items():
        where = f"{path}, server {name!r}"
        if not isinstance(entry, dict):
            raise ConfigError(f'{where}: expected an object with "command" or "url".')
        if _is_turned_off(entry, where):
            continue
        if not _SERVER_NAME.fullmatch(name) or "__" in name or name == NEWS_SERVER:
            raise ConfigError(
                f"{where}: a name has up to 40 letters, digits, hyphens and single underscores, "
                f"and is not {NEWS_SERVER}."
            )
        server = _validate(_expand(entry, env, where), where)
        servers[name] = _located(server, path.resolve().parent, env) if server.command else server
    return servers


def _is_turned_off(entry: Mapping[str, Any], where: str) -> bool:
    """Read either of the switches that MCP clients use."""
    for switch in ("enabled", "disabled"):
        if not isinstance(entry.get(switch), bool | None):
            raise ConfigError(f'{where}: "{switch}" must be true or false, without quotes.')
    return entry.get("enabled") is False or entry.get("disabled") is True


def _entries(path: Path) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        for name, value in pairs:
            if name in seen:
                raise ConfigError(f"{path}: {name!r} is given twice.")
            seen[name] = value
        return seen

    try:
        content = json.loads(read_text(path), object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise ConfigError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
            "JSON has no comments, and no comma before a closing bracket."
        ) from None
    except (RecursionError, ValueError):
        raise ConfigError(f"{path}: a value is too long or too deeply nested.") from None
    spellings = content.keys() & {"servers", "mcpServers"} if isinstance(content, dict) else set()
    if len(spellings) != 1 or not isinstance(entries := content[spellings.pop()], dict):
        raise ConfigError(f'{path}: expected {{"servers": {{NAME: {{…}}}}}} (or "mcpServers").')
    return entries


def _expand(value: Any, env: Mapping[str, str], where: str) -> Any:
    """Replace each `${NAME}`, which keeps a server's secret out of the file."""

    def look_up(found: re.Match[str]) -> str:
        if found[1] not in env:
            raise ConfigError(f"{where}: it uses {found[0]}, which is not set.")
        return env[found[1]]

    if isinstance(value, dict):
        return {key: _expand(item, env, where) for key, item in value.items()}
    if isinstance(value, list):
        return [_expand(item, env, where) for item in value]
    return _VARIABLE.sub(look_up, value) if isinstance(value, str) else value


def _validate(entry: dict[str, Any], where: str) -> Server:
    try:
        return Server.model_validate({key: part for key, part in entry.items() if part is not None})
    except ValidationError as error:
        issue = error.errors()[0]
        if issue["type"] == "missing":
            problem = 'list the tools that the model may call in "allowed_tools"'
        else:
            # The value is left out: it may be a secret.
            message = issue["msg"].removeprefix("Value error, ")
            problem = ": ".join([*map(str, issue["loc"]), message])
        raise ConfigError(f"{where}: {problem}.") from None


def _located(server: Server, folder: Path, env: Mapping[str, str]) -> Server:
    """Resolve paths from the file's folder. `python` is ours, which has the MCP library."""
    command = str(server.command).strip()
    if command == "python":
        command = sys.executable
    elif Path(command).name != command:
        command = str(folder / Path(command).expanduser())
    cwd = folder / (server.cwd or Path()).expanduser()
    return server.model_copy(
        update={"command": command, "cwd": cwd, "env": _basics(env) | server.env}
    )


def _basics(env: Mapping[str, str]) -> dict[str, str]:
    return {name: env[name] for name in _BASICS if name in env}
