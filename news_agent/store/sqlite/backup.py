"""Copy the SQLite database to a file, and put such a copy back."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from news_agent.store.schema import VERSION_TABLE, require_upgradable
from news_agent.store.sqlite.store import LOCKS_FOLDER, MIGRATION_LOCK

_IN_USE = "The database is in use. Stop the service, and any command that works alone, first."


class BackupError(Exception):
    """A backup or a restore was refused or failed. The message says why."""


def back_up(database: Path, target: Path) -> None:
    """Write a consistent copy as one file. The service may be running."""
    if not database.is_file():
        raise BackupError(f"There is no database at {database}. Check NEWS_AGENT_DATA_DIR.")
    if str(target.resolve()) in (f"{database.resolve()}{end}" for end in ("", "-wal", "-shm")):
        raise BackupError(f"{target} is the database itself. Name another file.")
    with _checked_copy(database, target.parent) as copy:
        copy.replace(target)


def restore(source: Path, database: Path) -> Path | None:
    """Replace the database with a backup, and return where the replaced one was moved."""
    locks = database.with_name(LOCKS_FOLDER)
    try:
        database.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        locks.mkdir(exist_ok=True)
    except OSError as error:
        raise BackupError(f"Cannot use {database.parent}: {error.strerror}.") from None
    # A service that starts meanwhile waits for this lock before it opens the file.
    with _checked_copy(source, database.parent) as copy, FileLock(locks / MIGRATION_LOCK):
        _require_stopped(database, locks)
        kept = database.with_name(f"before-restore-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.sqlite")
        # SQLite would replay a leftover log onto the restored file, so that goes too.
        for end in ("", "-wal", "-shm", "-journal"):
            if (part := Path(f"{database}{end}")).exists():
                part.replace(f"{kept}{end}")
        copy.replace(database)
    return kept if kept.exists() else None


@contextmanager
def _checked_copy(source: Path, folder: Path) -> Iterator[Path]:
    """Yield a temporary copy in `folder`, once it is known to be whole and to be ours."""
    try:
        with tempfile.TemporaryDirectory(prefix=".copying-", dir=folder) as scratch:
            copy = Path(scratch, "copy.sqlite")
            copy.touch(mode=0o600)
            with (
                closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro", uri=True)) as old,
                closing(sqlite3.connect(copy)) as new,
            ):
                old.backup(new)
                new.execute("PRAGMA journal_mode = DELETE")
                _require_sound(new, source)
            yield copy
    except sqlite3.Error as error:
        raise BackupError(f"Cannot copy {source}: {error}.") from None
    except OSError as error:
        raise BackupError(f"Cannot write in {folder}: {error.strerror}.") from None


def _require_sound(copy: sqlite3.Connection, source: Path) -> None:
    if copy.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise BackupError(f"{source} is damaged: it fails SQLite's integrity check.")
    if not copy.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [VERSION_TABLE]).fetchone():
        raise BackupError(f"{source} is not a News Agent database.")
    (version,) = copy.execute(f"SELECT max(version_num) FROM {VERSION_TABLE}").fetchone()
    require_upgradable(version, str(source))


def _require_stopped(database: Path, locks: Path) -> None:
    """Refuse while a process uses the database, and fold its log into it if it can be read."""
    try:
        for lock in locks.glob("process-*"):
            with FileLock(lock, blocking=False):
                pass
        if database.exists():
            with closing(sqlite3.connect(database, timeout=1)) as connection:
                connection.execute("PRAGMA journal_mode = DELETE")
    except Timeout:
        raise BackupError(_IN_USE) from None
    except sqlite3.DatabaseError as error:
        # Any other error means a damaged database, which is just what a restore is for.
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise BackupError(_IN_USE) from None
