"""Read the text files that people write, whatever their editor did to them."""

from contextlib import suppress
from pathlib import Path

import charset_normalizer


class ConfigError(Exception):
    """A setting, or a file that one names, cannot be used. The message says why."""


def read_text(path: Path) -> str:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    # UTF-16 of Latin text is half NULs, and would pass for UTF-8.
    if raw.count(0) <= len(raw) // 10:
        with suppress(UnicodeDecodeError):
            return _tidy(raw.decode("utf-8-sig"))
    # Guessing among every code page misreads short files, so offer only what editors save.
    saved_as = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
    match = charset_normalizer.from_bytes(raw, cp_isolation=saved_as).best()
    if match is None:
        raise ConfigError(f"Cannot tell the encoding of {path}: save it as UTF-8.")
    return _tidy(str(match))


def _tidy(text: str) -> str:
    return text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")
