"""The fixed wording of answers and briefs, in the reader's language."""

import tomllib
from functools import cache
from importlib.resources import files


def phrase(key: str, language: str, **values: object) -> str:
    """The wording for `key` from `phrases.toml`; in English where the language has none."""
    wordings = _table()[key]
    return wordings.get(language, wordings["en"]).format(**values)


def translations(key: str) -> list[str]:
    """List the wordings for `key` in every language."""
    return list(_table()[key].values())


@cache
def _table() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))
