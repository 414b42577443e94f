"""Read the text files that people write, whatever their editor did to them."""

from pathlib import Path

import charset_normalizer


class ConfigError(Exception):
    """A setting, or a file that one names, cannot be used. The message says why."""


def read_text(path: Path) -> str:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    if b"\x00" not in raw:
        try:
            return _unix_lines(raw.decode("utf-8-sig"))
        except UnicodeDecodeError:
            pass
    # Guessing among every code page misreads short files, so offer only what editors save.
    saved_as = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
    match = charset_normalizer.from_bytes(raw, cp_isolation=saved_as).best()
    if match is None:
        raise ConfigError(f"Cannot tell the encoding of {path}: save it as UTF-8.")
    return _unix_lines(str(match))


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
