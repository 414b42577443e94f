"""Save what the service exports."""

import itertools
import re
from pathlib import Path

import click

from news_agent.cli.plain import note
from news_agent.client.routes import Download


def save(download: Download, output: Path = Path()) -> Path:
    """Write to the file `output`, or into that folder under a name that is still free."""
    path = _free_name(output, download.name) if output.is_dir() else output
    try:
        path.write_bytes(download.content)
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}.") from error
    warn(download)
    return path


def warn(download: Download) -> None:
    for warning in download.warnings:
        note(f"Warning: {warning.message}")


def _free_name(folder: Path, offered: str) -> Path:
    # The name comes from a server: it must not choose the folder, or hide the file.
    first = folder / (re.sub(r"[^\w.-]", "-", offered).lstrip(".-") or "export")
    others = (first.with_stem(f"{first.stem}-{n}") for n in itertools.count(2))
    return next(path for path in itertools.chain([first], others) if not path.exists())
