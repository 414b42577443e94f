"""Text from pages, models and servers must never act on the terminal."""

import re

import click

# Whole colour and cursor sequences, then any other control, and the overrides that reorder text.
_ACTIVE = re.compile(
    "\x1b\\[[0-?]{0,40}[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_ESCAPE = re.compile(r"\\([\\*`|~_#>+=.)-])")


def unescaped(markdown: str) -> str:
    """Remove the service's Markdown escapes from a line that is shown as plain text."""
    return _ESCAPE.sub(r"\1", markdown)


def escape_markdown(text: str) -> str:
    return _ACTIVE.sub("", text)


def say(text: str) -> None:
    """Print a result on stdout."""
    click.echo(escape_markdown(text))


def note(text: str) -> None:
    """Print progress or a message on stderr."""
    click.echo(escape_markdown(text), err=True)
