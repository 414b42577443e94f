"""Settings from the environment and `.env`, with errors that name the variable."""

import difflib
import io
import os
from collections.abc import Mapping
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import urlsplit

import dotenv.parser
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from news_common.files import ConfigError, read_text


def _split(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


def _networks(value: object) -> object:
    parts = _split(value)
    return [ip_network(part, strict=False) for part in parts] if isinstance(parts, list) else parts


def _http_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an http:// or https:// address")
    return url


CommaList = Annotated[list[str], BeforeValidator(_split)]
Networks = Annotated[list[IPv4Network | IPv6Network], BeforeValidator(_networks)]
HttpAddress = Annotated[str, AfterValidator(_http_address)]


def environment(env_file: Path = Path(".env")) -> dict[str, str]:
    """`.env` under the process's environment. An empty value counts as unset."""
    saved = _read_env_file(env_file) if env_file.is_file() else {}
    return {
        name: value.strip()
        for layer in (saved, os.environ)
        for name, value in layer.items()
        if value.strip()
    }


def _read_env_file(path: Path) -> dict[str, str]:
    values = {}
    for binding in dotenv.parser.parse_stream(io.StringIO(read_text(path))):
        if binding.error or (binding.key and binding.value is None):
            text = binding.original.string
            line = binding.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            raise ConfigError(f"{path}, line {line}: expected NAME=value.")
        if binding.key and binding.value is not None:
            values[binding.key.upper()] = binding.value
    return values


class EnvSettings(BaseModel):
    """A field is read from `PREFIX` + its name in capitals, or from its `validation_alias`."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_by_name=True, protected_namespaces=()
    )
    PREFIX: ClassVar[str]

    @classmethod
    def variables(cls) -> dict[str, str]:
        """Variable names, each with its field."""
        return {
            str(field.validation_alias or cls.PREFIX + name.upper()): name
            for name, field in cls.model_fields.items()
        }

    @classmethod
    def load(cls, env: Mapping[str, str] | None = None, **overrides: Any) -> Self:
        env = environment() if env is None else env
        fields = cls.variables()
        problems = [
            f"{name} is not a setting. Did you mean {close[0]}?"
            for name in env
            # Only near misses: orchestrators inject names such as PREFIX_SERVICE_HOST.
            if name.startswith(cls.PREFIX)
            and name not in fields
            and (close := cls._near(name, fields))
        ]
        values = {field: env[name] for name, field in fields.items() if name in env}
        try:
            settings = cls(**{**values, **overrides})
        except ValidationError as error:
            names = {field: name for name, field in fields.items()}
            # The value is left out: it may be a secret.
            for issue in error.errors():
                where = [names.get(str(part), str(part)) for part in issue["loc"][:1]]
                problems.append(": ".join([*where, issue["msg"].removeprefix("Value error, ")]))
        if problems:
            raise ConfigError("\n".join(problems))
        return settings

    @classmethod
    def _near(cls, name: str, known: Mapping[str, str]) -> list[str]:
        stems = {variable.removeprefix(cls.PREFIX): variable for variable in known}
        close = difflib.get_close_matches(name.removeprefix(cls.PREFIX), stems, 1, cutoff=0.75)
        return [stems[stem] for stem in close]
