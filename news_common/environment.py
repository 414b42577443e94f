"""The process's environment variables, together with those saved in `.env`."""

import io
import os
import re
import ssl
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream
from dotenv.variables import Variable, parse_variables

from news_common.files import ConfigError, read_text

_SERVICE_LINK = re.compile(
    r"\w+_(SERVICE_(HOST|PORT\w*)=.*|PORT_\d+_(TCP|UDP|SCTP)\w*=.*|PORT=(tcp|udp|sctp)://.*)"
)
_SINGLE_QUOTED = re.compile(r"[^=]*=\s*'")
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR")


def environment(env_file: Path = Path(".env")) -> dict[str, str]:
    """Return every variable. The process's win over the file's, and an empty one is unset."""
    saved = _without_blanks(_read_env_file(env_file)) if env_file.is_file() else {}
    return saved | {
        name: value
        for name, value in _without_blanks(os.environ).items()
        if not (name in saved and is_service_link(name, value))
    }


def is_service_link(name: str, value: str) -> bool:
    """True for what Kubernetes injects for each Service, such as `NEWS_AGENT_PORT=tcp://…`."""
    return bool(_SERVICE_LINK.fullmatch(f"{name}={value}"))


def read_secret(env: Mapping[str, str], name: str) -> str | None:
    """Return the value of `NAME`, or the content of the file that `NAME_FILE` names."""
    if not (path := env.get(f"{name}_FILE")):
        return env.get(name)
    if env.get(name):
        raise ConfigError(f"{name} and {name}_FILE are both set. Keep one of them.")
    try:
        secret = read_text(Path(path).expanduser()).strip()
    except ConfigError as error:
        raise ConfigError(f"{name}_FILE: {error}") from None
    if not secret:
        raise ConfigError(f"{name}_FILE: {path} is empty.")
    return secret


def export_network_variables(env: Mapping[str, str]) -> None:
    """Copy the proxy and certificate variables of `.env` to where HTTP libraries look for them."""
    for name in (*_PROXIES, "NO_PROXY", *_CERTIFICATES):
        if name not in env or os.environ.get(name) or os.environ.get(name.lower()):
            continue
        value = env[name]
        if name in _PROXIES and not re.match(r"https?://\S|(?!.*://)", value):
            raise ConfigError(f"{name}: must be an http:// or https:// address.")
        os.environ[name] = _certificates(name, value) if name in _CERTIFICATES else value


def _certificates(name: str, value: str) -> str:
    """Check the path now, because OpenSSL passes over a wrong one in silence."""
    path = Path(value).expanduser().absolute()
    if name == "SSL_CERT_FILE":
        try:
            ssl.create_default_context(cafile=path)
        except OSError:
            raise ConfigError(f"{name}: {path} is not a readable PEM certificate file.") from None
    elif not path.is_dir():
        raise ConfigError(f"{name}: {path} is not a folder.")
    return str(path)


def _without_blanks(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value.strip() for name, value in variables.items() if value.strip()}


def _read_env_file(path: Path) -> dict[str, str]:
    # `dotenv_values` would skip a broken line, and put "" in place of a name that is not set.
    values: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(read_text(path))):
        text = binding.original.string
        line = binding.original.line + text[: len(text) - len(text.lstrip())].count("\n")
        where = f"{path}, line {line}"
        if binding.error or (binding.key and binding.value is None):
            raise ConfigError(f"{where}: expected NAME=value.")
        if binding.key and (value := binding.value) is not None:
            if "$" in value and not _SINGLE_QUOTED.match(text):
                value = _expand(value, _without_blanks(values) | _without_blanks(os.environ), where)
            values[binding.key.upper()] = value
    return values


def _expand(value: str, known: Mapping[str, str], where: str) -> str:
    """Replace each `${NAME}` and `${NAME:-default}`, and a whole value that is `$NAME`."""
    as_written = "To keep the text as it is written, put the value in single quotes."
    parts = []
    for part in parse_variables(re.sub(r"\A\$([A-Z_][A-Z0-9_]*)\Z", r"${\1}", value)):
        if isinstance(part, Variable) and part.default is None and part.name not in known:
            raise ConfigError(f"{where}: {part.name} is not set before this line. {as_written}")
        if "${" in part.resolve({}):
            raise ConfigError(f"{where}: write ${{NAME}} or ${{NAME:-default}}. {as_written}")
        parts.append(part.resolve(known))
    return "".join(parts)
