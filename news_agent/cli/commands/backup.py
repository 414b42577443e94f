from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from news_agent.cli.options import demo_option
from news_agent.cli.plain import note, say


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Overwrite FILE if it exists.")
@demo_option
def backup(file: Path, force: bool, demo: bool) -> None:
    """Copy the SQLite database to FILE.

    The service may be running. Use its settings, so that the same database is found.
    """
    from news_agent.store.sqlite.backup import back_up

    if file.exists() and not force:
        raise click.UsageError(f"{file} exists. Name another file, or add --force.")
    with _database(demo) as database:
        back_up(database, file)
    say(f"Backed up {database} to {file}")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@demo_option
def restore(file: Path, demo: bool) -> None:
    """Replace the SQLite database with the backup in FILE.

    Stop the service first. The replaced database is kept in the data folder.
    """
    from news_agent.store.sqlite import backup

    with _database(demo) as database:
        kept = backup.restore(file, database)
    say(f"Restored {database} from {file}")
    if kept:
        note(f"The replaced database is now {kept}. Delete it when you no longer need it.")


@contextmanager
def _database(demo: bool) -> Iterator[Path]:
    """Yield the database's path, and turn a failure into the command's message."""
    from news_agent.cli.local import local_settings
    from news_agent.store.sqlite.backup import BackupError
    from news_agent.store.sqlite.store import database_path

    settings = local_settings(demo=demo)
    if settings.postgres_uri:
        raise click.UsageError("POSTGRES_CHECKPOINTER_URI is set. Use pg_dump and pg_restore.")
    try:
        yield database_path(settings)
    except BackupError as error:
        raise click.ClickException(str(error)) from None
