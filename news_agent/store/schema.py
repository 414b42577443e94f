"""Bring our tables up to this release. Migrations are named `NNNN_what.py`, revision `NNNN`."""

from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from news_common.files import ConfigError

VERSION_TABLE = "news_agent_version"
_MIGRATIONS = Path(__file__).with_name("migrations")


def _known_versions() -> list[str]:
    return sorted(path.name[:4] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))


def require_upgradable(current: str | None, description: str) -> None:
    """Refuse a database whose schema this release has no migrations from."""
    known = _known_versions()
    if current is not None and current < known[0]:
        raise ConfigError(
            f"{description} was set up before the first release of News Agent (schema {current}), "
            "and cannot be upgraded. Use a new database."
        )
    if current is not None and current not in known:
        raise ConfigError(
            f"{description} was set up by a newer release of News Agent (schema {current}; this "
            f"release knows up to {known[-1]}). Upgrade News Agent, or restore an older backup."
        )


def migrate(connection: Connection, description: str) -> None:
    """Apply the missing migrations. The caller holds a transaction and the migration lock."""
    current = None
    if inspect(connection).has_table(VERSION_TABLE):
        current = connection.scalar(select(table(VERSION_TABLE, column("version_num"))))
    if current == _known_versions()[-1]:
        return
    require_upgradable(current, description)
    # Imported late: most starts find nothing to do, and Alembic is slow to load.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
