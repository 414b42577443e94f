"""Index each run's question and answer, and find runs by their words.

The words are cut and stemmed here, so both databases find the same runs, in every script, and no
query can hold an operator. The databases' full-text indexes do the searching.
"""

import re
from collections.abc import Sequence

from sqlalchemy import ColumnElement, select

from news_agent.store.base import Transaction
from news_agent.store.encoding import digest
from news_agent.store.tables import runs, search_entries
from news_agent.text.citations import without_citations
from news_agent.text.marks import without_marks
from news_agent.text.words import stem, words

_LONGEST_WORD = 60
# PostgreSQL holds a megabyte of distinct words for each row.
_MOST_BYTES = 500_000
_HAN = re.compile("[\u3400-\u9fff]")


def search_words(text: str) -> list[str]:
    """List the distinct words of a text as the index holds them: letters and digits alone."""
    joined = " ".join(dict.fromkeys(words(text))) + " "
    plain = joined.replace("'s ", " ").replace("'", " ").replace(",", "").replace(".", "point")
    return list(dict.fromkeys(stem(word[:_LONGEST_WORD]) for word in plain.split()))


def entry_words(user_id: str, question: str, title: str | None = None, body: str = "") -> str:
    """Give what the index holds of a run. Changing it takes a migration that indexes afresh."""
    text = f"{question}\n{title or ''}\n{without_marks(without_citations(body))}"
    # One Chinese character can be a word, and `words` gives only pairs.
    found = [_word_for(user_id), *search_words(text), *dict.fromkeys(_HAN.findall(text))]
    return " ".join(found).encode()[:_MOST_BYTES].decode(errors="ignore")


def index(tx: Transaction, run_id: str, entry: str) -> None:
    insert = tx.insert(search_entries).values(run_id=run_id, words=entry)
    tx.execute(insert.on_conflict_do_update(index_elements=["run_id"], set_={"words": entry}))


def among_own(
    tx: Transaction,
    user_id: str,
    wanted: Sequence[str],
    chosen: Sequence[ColumnElement[bool]],
    limit: int,
) -> list[str]:
    """Find the ids of the newest of a user's `chosen` runs that have all the `wanted` words."""
    own = [runs.c.user_id == user_id, *chosen]
    return tx.newest_with_words([_word_for(user_id), *wanted], own, limit)


def among(
    tx: Transaction, wanted: Sequence[str], chosen: Sequence[ColumnElement[bool]], limit: int
) -> list[str]:
    """Do as `among_own` does for a few runs of any users, such as those that were shared."""
    query = select(runs.c.id).join(search_entries).where(*chosen, tx.has_words(wanted))
    newest = query.order_by(runs.c.created_at.desc(), runs.c.id.desc())
    return list(tx.execute(newest.limit(limit)).scalars())


def _word_for(user_id: str) -> str:
    """Make a word that only this user's runs have, so that the index itself skips all others."""
    return "u" + digest(user_id)
