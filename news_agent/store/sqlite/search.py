"""Full-text search with FTS5. Triggers keep its table in step with `search_entries`."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, column, select, table

from news_agent.store.base import Transaction
from news_agent.store.tables import runs, search_entries

_MERGE = "INSERT INTO search_index (search_index, rank) VALUES ('merge', ?)"
_PAGES_A_STEP = 200
_INDEX = table("search_index", column("rowid"), column("search_index"))


def has_words(words: Sequence[str]) -> ColumnElement[bool]:
    return search_entries.c.id.in_(select(_INDEX.c.rowid).where(_matches(words)))


def newest_with_words(
    tx: Transaction, words: Sequence[str], chosen: Sequence[ColumnElement[bool]], limit: int
) -> list[str]:
    """Read matches from the index, which gives the newest first, until the page is full."""
    # As a subquery, the filters cannot tempt the planner to start from the runs.
    its_run = select(runs.c.id).join(search_entries)
    run_id = its_run.where(search_entries.c.id == _INDEX.c.rowid, *chosen).scalar_subquery()
    query = select(run_id).select_from(_INDEX).where(_matches(words), run_id.is_not(None))
    return list(tx.execute(query.order_by(_INDEX.c.rowid.desc()).limit(limit)).scalars())


def merge_some(tx: Transaction, *, is_first: bool) -> bool:
    """Take one step in merging the whole index, and tell whether there may be more to do.

    FTS5 keeps a deleted row's words until then. In one step, it would hold up every other write.
    """
    before: int = tx.driver.total_changes
    # A negative number starts a merge of all segments, and a positive one carries it on.
    tx.driver.execute(_MERGE, [-_PAGES_A_STEP if is_first else _PAGES_A_STEP])
    return bool(tx.driver.total_changes - before >= 2)


def _matches(words: Sequence[str]) -> ColumnElement[bool]:
    return _INDEX.c.search_index.match(" ".join(f'"{word}"' for word in words))
