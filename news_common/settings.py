"""The base class of both programs' settings, with errors that name the variable."""

import difflib
import hmac
from collections.abc import Iterator, Mapping
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Any, Self, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, SecretStr, ValidationError, model_validator
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from news_common.environment import environment as environment
from news_common.environment import (
    export_network_variables,
    is_service_link,
    read_secret,
)
from news_common.files import ConfigError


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


def is_secret(header_value: str, *accepted: SecretStr | None) -> bool:
    """True if a request's header holds one of the secrets. Compares in constant time."""
    given = header_value.encode("latin-1")
    return any(
        hmac.compare_digest(given, secret.get_secret_value().encode())
        for secret in accepted
        if secret
    )


class EnvSettings(BaseSettings):
    """Settings that `load` reads from variables. The constructor reads only its arguments.

    A field's variable is `env_prefix` and its name in capitals, or its `validation_alias`.
    A `SecretStr` field can also come from the file that `NAME_FILE` names. A field `x_old`
    holds the previous value of the secret `x` while that is being rotated.
    """

    model_config = SettingsConfigDict(
        frozen=True, validate_by_name=True, enable_decoding=False, protected_namespaces=()
    )

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (init_settings,)

    @classmethod
    def load(cls, env: Mapping[str, str] | None = None, **overrides: Any) -> Self:
        """Read the settings from `env`, or else from the environment and `.env`."""
        if env is None:
            env = environment()
            export_network_variables(env)
        env = {name: value for name, value in env.items() if not is_service_link(name, value)}
        problems = list(cls._mistyped(env))
        sources = (InitSettingsSource(cls, overrides), _Variables(cls, env))
        try:
            settings = cls(_build_sources=(sources, overrides))
        except ValidationError as error:
            # The value is left out: it may be a secret.
            for issue in error.errors():
                where = [cls.variable(str(part)) for part in issue["loc"][:1]]
                problems.append(": ".join([*where, issue["msg"].removeprefix("Value error, ")]))
        if problems:
            raise ConfigError("\n".join(problems))
        return settings

    @classmethod
    def variable(cls, field: str) -> str:
        """Return the name of a field's variable. Any other name is returned as it is."""
        if not (info := cls.model_fields.get(field)):
            return field
        return str(info.validation_alias or cls.model_config["env_prefix"] + field.upper())

    @classmethod
    def variables(cls) -> dict[str, str]:
        """Return the variables' names, each with its field."""
        return {cls.variable(field): field for field in cls.model_fields}

    @classmethod
    def secret_variables(cls) -> set[str]:
        return {
            cls.variable(field)
            for field, info in cls.model_fields.items()
            if SecretStr in (info.annotation, *get_args(info.annotation))
        }

    @classmethod
    def _mistyped(cls, env: Mapping[str, str]) -> Iterator[str]:
        """Yield a hint for each name that is nearly a setting's. Others may be plug-ins' own."""
        prefix, secrets = cls.model_config["env_prefix"], cls.secret_variables()
        stems = {name.removeprefix(prefix): name for name in cls.variables()}
        known = {*stems.values(), *(f"{name}_FILE" for name in secrets)}
        for name in env:
            if name.startswith(prefix) and name not in known:
                stem = name.removeprefix(prefix).removesuffix("_FILE")
                for close in difflib.get_close_matches(stem, stems, 1, cutoff=0.75):
                    suffix = "_FILE" if name.endswith("_FILE") and stems[close] in secrets else ""
                    yield f"{name} is not a setting. Did you mean {stems[close]}{suffix}?"

    @model_validator(mode="after")
    def _old_secrets_have_new_ones(self) -> Self:
        for field, value in self:
            current = field.removesuffix("_old")
            if isinstance(value, SecretStr) and getattr(self, current) is None:
                raise ValueError(f"{self.variable(field)} needs {self.variable(current)} too.")
        return self


class _Variables(EnvSettingsSource):
    """Reads a mapping in place of `os.environ`, with secrets taken from their files."""

    def __init__(self, settings_cls: type[EnvSettings], env: Mapping[str, str]) -> None:
        super().__init__(settings_cls)
        secrets = settings_cls.secret_variables()
        self.env_vars = {
            name.lower(): read_secret(env, name) if name in secrets else env.get(name)
            for name in settings_cls.variables()
        }
