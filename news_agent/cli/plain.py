"""Text from pages, models and servers must never act on the terminal."""

import re

import click

# Whole colour and cursor sequences, then any other control, and the overrides that reorder text.
_ACTIVE = re.compile(
    "\x1b\\[[0-?]{0,40}[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_ESCAPE = re.compile(r"\\([\\*`|~_#>+=.)-])")


def unescaped(markdown: str) -> str:
    """For a line that the service made safe as Markdown, and that we show as it is."""
    return _ESCAPE.sub(r"\1", markdown)


def escape_markdown(text: str) -> str:
    return _ACTIVE.sub("", text)


def say(text: str) -> None:
    """A result: for stdout."""
    click.echo(escape_markdown(text))


def note(text: str) -> None:
    """Anything but a result: for stderr."""
    click.echo(escape_markdown(text), err=True)
