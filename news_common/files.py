"""Read the text files that people write, whatever their editor did to them."""

from pathlib import Path

import chardet

# Guessing among every code page misreads short files, so only what editors save is on offer.
_SAVED_AS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "gb18030", "big5"),
)
_LEAST_CONFIDENCE = 0.1


class ConfigError(Exception):
    """A setting, or a file that one names, cannot be used. The message says why."""


def read_text(path: Path) -> str:
    """Return a file's text, with `\\n` line ends and no NUL."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    return decode_text(raw, str(path))


def decode_text(raw: bytes, name: str) -> str:
    """Return the text of a file's bytes, as `read_text` does. Errors call the file `name`."""
    found = chardet.detect(raw, include_encodings=_SAVED_AS, max_bytes=len(raw) + 1)
    if found["encoding"] is None:
        raise ConfigError(f"{name} holds NUL or other bytes that are not text. Save it as UTF-8.")
    try:
        text = raw.decode(found["encoding"])
    except UnicodeDecodeError as error:
        raise ConfigError(f"{name} is damaged at byte {error.start}. Save it as UTF-8.") from None
    # A few accents give no confidence. That is no matter if the commonest code page reads the same.
    if found["confidence"] < _LEAST_CONFIDENCE and text != raw.decode("cp1252", "replace"):
        raise ConfigError(f"Cannot tell the encoding of {name}. Save it as UTF-8.")
    return text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")
