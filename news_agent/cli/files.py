"""Choose what to export and save it, or upload a file."""

import itertools
import os
import re
from pathlib import Path
from typing import cast

import click

from news_agent.cli.plain import note
from news_agent.client import Client, Download
from news_agent.contract.answers import ExportFormat
from news_agent.contract.documents import UploadSummary

_OTHER_SPELLINGS = {"": "md", "markdown": "md", "jpeg": "jpg", "htm": "html"}


def format_named(name: str) -> ExportFormat:
    """Return the format that a name or a file ending means. The service refuses unknown ones."""
    name = name.lower().removeprefix(".")
    return cast(ExportFormat, _OTHER_SPELLINGS.get(name, name))


def latest_answer_id(client: Client, thread_id: str | None = None) -> str:
    """Find the latest answer in a conversation, or else in the one that was answered last."""
    from news_agent.exports.downloads import latest_answer

    runs = client.list_runs(status="succeeded", thread_id=thread_id).items
    return latest_answer([run for run in runs[::-1] if run.thread_id == runs[0].thread_id]).id


def is_folder(output: str) -> bool:
    return output.endswith(("/", os.sep)) or Path(output).is_dir()


def save(download: Download, output: str = ".") -> Path:
    """Write to the file `output`, or into that folder under a name that is still free."""
    path = _free_name(Path(output), download.name) if is_folder(output) else Path(output)
    try:
        path.write_bytes(download.content)
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}.") from error
    warn(download)
    return path


def upload(client: Client, path: Path, title: str | None = None) -> UploadSummary:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise click.ClickException(f"Cannot read {path}: {error.strerror}.") from error
    added = client.upload_document(content, name=path.name, title=title)
    if blank := added.pages_without_text:
        note(f"Warning: {path.name} has no text on these pages: {', '.join(map(str, blank))}.")
    return added


def warn(download: Download) -> None:
    for warning in download.warnings:
        note(f"Warning: {warning.message}")


def _free_name(folder: Path, offered: str) -> Path:
    # The name comes from a server: it must not choose the folder, or hide the file.
    first = folder / (re.sub(r"[^\w.-]", "-", offered).lstrip(".-") or "export")
    others = (first.with_stem(f"{first.stem}-{n}") for n in itertools.count(2))
    return next(path for path in itertools.chain([first], others) if not path.exists())
