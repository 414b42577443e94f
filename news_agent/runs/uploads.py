"""Users' own documents: convert, keep, list and delete them. Another user's does not exist."""

from pathlib import PureWindowsPath

from news_agent.contract.documents import MAX_TITLE_CHARS, Upload, UploadSummary
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import PAGE_SIZE, Page
from news_agent.retrieval.uploads import Converted, FileLimits
from news_agent.runs import checkpoint_expiry, lifecycle, limits
from news_agent.runs.intake import new_id
from news_agent.settings import Settings
from news_agent.store import Store, Transaction, audit, runs, watches
from news_agent.store import uploads as stored
from news_agent.workflows.watch.memory import Memory
from news_common.shares import Shares, acting_for
from news_common.text import is_storable, one_line, storable
from news_common.workers import CallFailed, WorkerDied, WorkerPool

_WORKERS = 2
_MEMORY_BYTES = 2 * 2**30
_WAITING, _WAITING_PER_USER = 64, 16
_LINE_AS_TITLE = 80


class Uploads:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._limits = FileLimits(
            pages=settings.max_document_pages,
            characters=settings.max_document_chars,
            unpacked_bytes=settings.max_document_unpacked_bytes,
        )
        self._places = Shares(_WAITING, per_user=_WAITING_PER_USER)
        self._pool = WorkerPool(
            _WORKERS, seconds=settings.convert_seconds, memory_bytes=_MEMORY_BYTES
        )

    async def aclose(self) -> None:
        await self._pool.close()

    async def add_text(self, user_id: str, text: str, title: str | None = None) -> UploadSummary:
        self._limits.require_characters(len(text))
        text = storable(text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        if not text.strip():
            raise NewsAgentError(ErrorCode.INVALID_REQUEST, "text: must not be blank.")
        return await self._keep(user_id, Converted(format="txt", text=text), title)

    async def add_file(
        self,
        user_id: str,
        content: bytes,
        *,
        name: str = "",
        media_type: str = "",
        title: str | None = None,
    ) -> UploadSummary:
        """Keep a file's text. The file itself is not kept."""
        if not content:
            raise NewsAgentError(ErrorCode.INVALID_REQUEST, "The file is empty.")
        if len(content) > self._settings.max_document_bytes:
            raise limits.document_too_large(self._settings)
        with acting_for(user_id):
            converted = await self._convert(user_id, content, name, media_type)
        return await self._keep(user_id, converted, title, PureWindowsPath(name).name)

    async def get(self, user_id: str, upload_id: str) -> Upload:
        self._check_ids(user_id, upload_id)
        if upload := await self._store.read(lambda tx: stored.get(tx, user_id, upload_id)):
            return upload
        raise _no_such_document()

    async def list(
        self, user_id: str, *, cursor: str | None = None, limit: int = PAGE_SIZE
    ) -> Page[UploadSummary]:
        self._check_ids(user_id)
        return await self._store.read(
            lambda tx: stored.page(tx, user_id, cursor=cursor, limit=limit)
        )

    async def delete(self, user_id: str, upload_id: str) -> None:
        """Remove it and all that runs kept of it, but for what their answers say and quote."""
        self._check_ids(user_id, upload_id)
        resumable = await self._store.write(
            lambda tx: _remove(tx, self._settings, user_id, upload_id)
        )
        for run_id, checkpoint_key in resumable:
            await checkpoint_expiry.drop(self._store, user_id, run_id, checkpoint_key)
        await self._store.scrub()

    async def _convert(self, user_id: str, content: bytes, name: str, media_type: str) -> Converted:
        if not self._places.room_for(user_id):
            message = "Too many files are waiting to be read. Try again shortly."
            raise NewsAgentError(ErrorCode.LIMIT_EXCEEDED, message, status=429, retry_after=5)
        try:
            async with self._places.place():
                reply = await self._pool.run(
                    "news_agent.retrieval.conversion:convert",
                    *(content, name, media_type, self._limits),
                )
        except TimeoutError:
            raise NewsAgentError(
                ErrorCode.LIMIT_EXCEEDED,
                f"Reading the file took more than {self._settings.convert_seconds:g} s "
                "(NEWS_AGENT_CONVERT_SECONDS). Split it, or save it as text.",
            ) from None
        except (CallFailed, WorkerDied) as error:
            if isinstance(error, CallFailed) and error.is_a(NewsAgentError):
                raise NewsAgentError(error.code, error.message) from None
            # Only the class is told, since a parser's message quotes its input.
            cause = error.class_name if isinstance(error, CallFailed) else "the reader crashed"
            message = f"The file could not be read ({cause}). It may be damaged; save it again."
            raise NewsAgentError(ErrorCode.INVALID_REQUEST, message) from None
        return Converted.model_validate_json(reply)

    async def _keep(
        self, user_id: str, converted: Converted, title: str | None, file_name: str = ""
    ) -> UploadSummary:
        self._check_ids(user_id)
        first_line = converted.text.lstrip("# \t\n").partition("\n")[0]
        # Programs write "untitled" or "Microsoft Word - 1" into a PDF, and people name the file.
        own = [file_name, converted.title] if converted.pages else [converted.title, file_name]
        titles = [title or "", *own, one_line(first_line, _LINE_AS_TITLE), "Untitled"]
        chosen = next(filter(None, (one_line(storable(one), MAX_TITLE_CHARS) for one in titles)))
        titled, upload_id = converted.model_copy(update={"title": chosen}), new_id("doc")

        def add(tx: Transaction) -> UploadSummary:
            tx.lock_user(user_id)
            if stored.count(tx, user_id) >= (most := self._settings.max_documents):
                raise NewsAgentError(
                    ErrorCode.LIMIT_EXCEEDED,
                    f"You have reached the limit of {most} documents (NEWS_AGENT_MAX_DOCUMENTS). "
                    "Delete one first.",
                )
            return stored.add(tx, user_id, upload_id, titled)

        return await self._store.write(add)

    def _check_ids(self, user_id: str, upload_id: str = "") -> None:
        limits.check_id(self._settings, "user_id", user_id)
        if not is_storable(upload_id):
            raise _no_such_document()


def _remove(
    tx: Transaction, settings: Settings, user_id: str, upload_id: str
) -> list[tuple[str, str]]:
    tx.lock_user(user_id)
    if not stored.owned(tx, user_id, [upload_id]):
        raise _no_such_document()
    # A run that is under way would store its passages again.
    using = stored.threads_using(tx, upload_id)
    for entry in runs.line(tx, user_id):
        if entry.thread_key in using:
            lifecycle.cancel(tx, lifecycle.lock_own(tx, user_id, entry.id))
    lifecycle.admit(tx, settings, user_id)
    for thread_key in using:
        if upload_id in (remembered := watches.memory(tx, thread_key) or ""):
            kept = Memory.model_validate_json(remembered).without_document(upload_id)
            watches.replace_memory(tx, thread_key, kept.model_dump_json())
    audit.add(tx, audit.entry("document.delete", user_id, upload_id))
    return stored.remove(tx, upload_id)


def _no_such_document() -> NewsAgentError:
    return NewsAgentError(ErrorCode.NOT_FOUND, "There is no such document.")
