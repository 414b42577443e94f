"""Full-text search with a `tsvector` and its GIN index."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, cast, select
from sqlalchemy.dialects.postgresql import TSQUERY

from news_agent.store.base import Transaction
from news_agent.store.tables import runs, search_entries

_RECENT_RUNS = 1000


def has_words(words: Sequence[str]) -> ColumnElement[bool]:
    return search_entries.c.words.bool_op("@@")(cast(" & ".join(words), TSQUERY))


def newest_with_words(
    tx: Transaction, words: Sequence[str], chosen: Sequence[ColumnElement[bool]], limit: int
) -> list[str]:
    """Read the newest runs first, and ask the index only if they do not fill the page.

    The index gives its matches in no order, so it is slow for a common word, as reading on is for
    a rare one. Left to choose, the planner sometimes reads every run for a word that none has.
    """
    newest = runs.c.created_at.desc(), runs.c.id.desc()
    recent = select(runs.c.id, runs.c.created_at).where(*chosen).order_by(*newest)
    latest = recent.limit(_RECENT_RUNS).subquery()
    matches = select(has_words(words)).where(search_entries.c.run_id == latest.c.id)
    query = select(latest.c.id).where(matches.scalar_subquery())
    query = query.order_by(latest.c.created_at.desc(), latest.c.id.desc())
    found = list(tx.execute(query.limit(limit)).scalars())
    if len(found) == limit:
        return found
    hits = select(search_entries.c.id, search_entries.c.run_id).where(has_words(words))
    listed = hits.cte().prefix_with("MATERIALIZED")
    ordered = select(listed).order_by(listed.c.id.desc()).offset(0).subquery()
    is_chosen = select(runs.c.id).where(runs.c.id == ordered.c.run_id, *chosen).scalar_subquery()
    query = select(ordered.c.run_id).where(is_chosen.is_not(None)).order_by(ordered.c.id.desc())
    return list(tx.execute(query.limit(limit)).scalars())
