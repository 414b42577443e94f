"""The operator's own articles, indexed once and again whenever the files change."""

import asyncio
import hashlib
import json
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import structlog

from mcp_tools.archive.build import NO_URL_HOST
from mcp_tools.archive.files import archive_files
from mcp_tools.archive.index import FORMAT, ArticleIndex
from mcp_tools.cache import SharedWork
from mcp_tools.errors import ToolError
from mcp_tools.providers.base import Found, Provider, Resources
from mcp_tools.providers.indexed import hits_in, page_in
from mcp_tools.query import Query
from mcp_tools.records import Page
from mcp_tools.settings import VERSION
from mcp_tools.workers import run_unlimited
from news_common.domains import host_of
from news_common.files import ConfigError

log = structlog.get_logger()

_ABANDONED_SECONDS = 24 * 3600
_CHECKSUM = ".checksum"


class Archive(Provider):
    name = "archive"

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        if not self.settings.archive:
            raise ConfigError("The archive provider needs NEWS_TOOLS_ARCHIVE: a file or a folder.")
        if not self.settings.archive.exists():
            raise ConfigError(f"NEWS_TOOLS_ARCHIVE: {self.settings.archive} does not exist.")
        self._root = self.settings.archive.resolve()
        self._indexes = self.settings.cache_dir / "archives" / _digest(self._root)
        self._index: ArticleIndex | None = None
        self._version = ""
        self._fault: ToolError | None = None
        self._skipped: list[str] = []
        self._next_look = 0.0
        self._indexing_since: float | None = None
        self._refreshes = SharedWork[None]()

    async def prepare(self) -> str:
        await self._refreshes.run(None, self._refresh)
        if self._index is None or self._fault:
            raise self._unready()
        skipped = f" {len(self._skipped)} skipped: {' '.join(self._skipped[:10])}"
        return f"{len(self._index)} articles.{skipped if self._skipped else ''}"

    async def search(self, query: Query) -> Found:
        try:
            return await self._search(query)
        except (OSError, ValueError):
            # The index may have been damaged while open: check it, and rebuild it if so.
            self._version, self._next_look = "", 0
            return await self._search(query)

    async def _search(self, query: Query) -> Found:
        if (index := await self._current(needed=True)) is None:
            raise self._unready()
        return Found(await hits_in(index, query), [self._fault] if self._fault else [])

    async def stored_page(self, url: str) -> Page | None:
        only_here = host_of(url) == NO_URL_HOST
        index = await self._current(needed=only_here)
        page = None if index is None else page_in(index, url)
        if page is None and only_here:
            gone = ToolError("http_error", "The archive has no such article.")
            raise self._unready() if index is None else gone
        return page

    def _unready(self) -> ToolError:
        message = "The archive is still being indexed; `news-tools --probe` does that in advance."
        return self._fault or ToolError("indexing", message)

    async def _current(self, *, needed: bool) -> ArticleIndex | None:
        """Return the index. A short build is waited for; during a long one the old index serves."""
        patience = self.settings.provider_seconds * 0.75
        if self._indexing_since and (self._index is not None or not needed):
            patience -= time.monotonic() - self._indexing_since
        if time.monotonic() >= self._next_look or self._indexing_since:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._refreshes.run(None, self._refresh), patience)
        return self._index

    async def _refresh(self) -> None:
        try:
            version, file_count = await asyncio.to_thread(self._look)
            # Walking a large folder is too slow to do for every call.
            self._next_look = time.monotonic() + (file_count / 500 if file_count > 100 else 0)
            if version != self._version:
                self._version, self._indexing_since = version, time.monotonic()
                folder = self._indexes / version
                if not await asyncio.to_thread(_is_intact, folder):
                    await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
                    await self._build(folder)
                self._index, self._fault = await asyncio.to_thread(self._open, folder), None
        except ToolError as error:
            self._fault = error
        except (OSError, ValueError) as error:
            self._version = ""
            self._fault = ToolError("misconfigured", f"The archive cannot be indexed: {error}.")
        finally:
            self._indexing_since = None

    def _look(self) -> tuple[str, int]:
        stats = [(path, path.stat()) for path in archive_files(self._root)]
        state = [(path, stat.st_size, stat.st_mtime_ns) for path, stat in stats]
        return _digest([FORMAT, VERSION, self.settings.date_order, state]), len(stats)

    def _open(self, folder: Path) -> ArticleIndex:
        index = ArticleIndex(folder)
        self._skipped = json.loads((folder / "skipped.json").read_bytes())
        log.info("archive_ready", articles=len(index), skipped=len(self._skipped))
        self._remove_all_but(folder)
        return index

    async def _build(self, folder: Path) -> None:
        """Build aside and then rename, so that no server ever opens half an index."""
        self._indexes.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="building-", dir=self._indexes) as scratch:
            draft = Path(scratch) / "index"
            draft.mkdir()
            skipped = await run_unlimited(
                "mcp_tools.archive.build:build_index", self._root, draft, self.settings.date_order
            )
            (draft / "skipped.json").write_bytes(skipped)
            (draft / _CHECKSUM).write_text(await asyncio.to_thread(_checksum, draft))
            with suppress(OSError):  # Another server built it first.
                draft.rename(folder)

    def _remove_all_but(self, current: Path) -> None:
        for folder in self._indexes.iterdir():
            with suppress(OSError):
                recent = time.time() - folder.stat().st_mtime < _ABANDONED_SECONDS
                if folder != current and not (folder.name.startswith("building-") and recent):
                    shutil.rmtree(folder)


def _checksum(folder: Path) -> str:
    """Sum up an index's files. Tantivy opens some damaged ones as empty, or fails only later."""
    sums = []
    for path in sorted(folder.glob("[!.]*")):
        with path.open("rb") as file:
            sums.append((path.name, hashlib.file_digest(file, "sha256").hexdigest()))
    return _digest(sums)


def _is_intact(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder).encode()
    except OSError:
        return False


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
