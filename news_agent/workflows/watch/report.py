"""`check_node`: tell the changes that matter most, and keep the rest for the next report."""

from collections.abc import Sequence
from datetime import date
from typing import get_args

from langgraph.runtime import Runtime

from news_agent.checking import CheckedText
from news_agent.contract.answers import ChangeKind, Outcome
from news_agent.contract.watches import digest_name
from news_agent.no_model.changes import Statement, are_rivals
from news_agent.text.citations import cite
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.filters import site_refusal
from news_agent.workflows.steps.finish import finish, tally
from news_agent.workflows.steps.story import Entry
from news_agent.workflows.steps.stream import NO_TEXT
from news_agent.workflows.watch.state import CheckState, has_watch, language_of, topics_of

NAME = "check_node"
_ROOM, _ROOM_FOR_A_TOPIC = 8, 3
# Beyond this a report grows, so that the wait stays short and the memory bounded.
_MOST_WAITING = 60
_REVISIONS_FIRST = [*get_args(ChangeKind)][::-1]


async def report(state: CheckState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    request, language = deps.request, language_of(deps)
    untold = [entry for entry in state.untold if _is_wanted(deps, entry)]
    chosen = _choose(deps, untold, state.today)
    waiting = [entry for entry in untold if entry not in chosen]
    if not request.topics:
        chosen = [entry.model_copy(update={"also": []}) for entry in chosen]
    evidence = [d for d in state.evidence if any(d.source in entry.sources for entry in chosen)]
    deps.stream.announce(evidence)

    has_news = {entry.topic for entry in untold}
    quiet = [topic for topic in request.topics if topic not in {*has_news, *state.unsearched}]
    title = _title(deps, state.today, language) if request.topics else None
    notes = [phrase("search_gaps", language)] if state.unsearched else []
    if waiting:
        key = "more_changes" if has_watch(deps) else "more_stories"
        notes.insert(0, phrase(key, language, count=len(waiting)))
    if title:
        text = _digest(title, chosen, quiet, language)
    elif chosen:
        text = _by_kind(chosen, language)
    else:
        text = CheckedText.join(f"*{notes.pop()}*" if notes else phrase("no_change", language))
    checked = deps.stream.extend(NO_TEXT, text.model_copy(update={"body": text.body.rstrip()}))
    deps.stream.report(NAME, tally(checked))

    outcome: Outcome = "answered" if chosen else "nothing_found"
    is_worded = any(entry.wording and entry.quote for entry in chosen)
    ending = await finish(
        deps,
        checked,
        evidence,
        question=request.query,
        additions=state.additions,
        mode="model" if is_worded or (deps.models and not chosen) else "extractive",
        outcome="partial" if state.unsearched else outcome,
        language=language,
        notes=notes,
        title=title,
        changes=[entry.change() for entry in chosen],
        more_changes=len(waiting),
        quiet_topics=quiet if request.topics else None,
    )
    still_cited = {source.id for entry in waiting for source in entry.sources}
    lesson = {
        "told": [e.model_copy(update={"told_on": state.today, "also": []}) for e in chosen],
        "waiting": [
            e.model_copy(update={"waits_since": e.waits_since or state.today}) for e in waiting
        ],
        "passages": [d for d in state.evidence if d.source.id in still_cited],
    }
    return {
        **ending,
        "private": ending["private"] or any(entry.private for entry in chosen),
        "lesson": state.lesson.model_copy(update=lesson),
    }


def _is_wanted(deps: Deps, entry: Entry) -> bool:
    """False for a waiting change whose topic or site the watch has since given up."""
    url = entry.source.url if entry.source else None
    return (entry.topic or "") in topics_of(deps) and not (url and site_refusal(deps.request, url))


def _choose(deps: Deps, untold: Sequence[Entry], today: date) -> list[Entry]:
    """Fill the report, and put it in order of importance."""
    request = deps.request
    room = max(_ROOM, _ROOM_FOR_A_TOPIC * len(request.topics))
    room = max(room * (2 if request.depth == "advanced" else 1), len(untold) - _MOST_WAITING)
    is_digest = bool(request.topics)

    def importance(entry: Entry) -> tuple[object, ...]:
        revises = entry.kind != "new"
        standing = (revises, entry.is_major, entry.is_lead)
        reach, day = (entry.coverage, len(entry.also)), entry.published.date()
        first = (entry.coverage, *standing, reach, day) if is_digest else (*standing, day, reach)
        return *first, entry.published, -entry.id

    # A replay of an earlier day tells nothing that was published after it.
    window = deps.window().model_copy(update={"start": None, "strict": False})
    usable = [entry for entry in untold if window.contains(entry.sources[0].published)]
    ranked = sorted(usable, key=importance, reverse=True)
    revisions = [entry for entry in ranked if entry.kind != "new"]
    best_of_topic = {entry.topic: entry for entry in reversed(ranked)}
    waiting = [entry for entry in ranked if entry.waits_since]
    # What has waited overnight comes on top of the day's news, or it would go stale behind it.
    overdue = [entry for entry in waiting if entry.waits_since != today]
    room += len(overdue)
    by_id = {entry.id: entry for entry in usable}
    rivals = _rivals(usable)
    # The two sides of a dispute are one story.
    room += sum(map(bool, rivals.values())) // 2
    chosen: dict[int, Entry] = {}
    for entry in [*overdue, *revisions, *best_of_topic.values(), *waiting, *ranked]:
        # Told later than what replaces it, an entry would move the story backwards.
        chain = [entry]
        while earlier := by_id.get(chain[-1].replaces or 0):
            chain.append(earlier)
        added = {one.id: one for one in [*chain, *rivals[entry.id]] if one.id not in chosen}
        if not chosen or len(chosen) + len(added) <= room:
            chosen |= added
    in_order: dict[int, Entry] = {}
    for entry in (one for one in ranked if one.id in chosen):
        if earlier := chosen.get(entry.replaces or 0):
            in_order.setdefault(earlier.id, earlier)
        in_order.setdefault(entry.id, entry)
    return list(in_order.values())


def _rivals(entries: Sequence[Entry]) -> dict[int, list[Entry]]:
    """List, for each entry, those in which someone else gives another figure."""
    said = [(entry, Statement(entry.quote, entry.published, frozenset())) for entry in entries]
    attributed = [(entry, statement) for entry, statement in said if statement.speaker]
    return {
        entry.id: [other for other, theirs in attributed if are_rivals(ours, theirs)]
        for entry, ours in said
    }


def _title(deps: Deps, today: date, language: str) -> str:
    request = deps.request
    is_named = has_watch(deps) and request.query != digest_name(request.topics)
    name = " ".join(request.query.split())[:120] if is_named else phrase("digest_title", language)
    return f"{name}, {today}"


def _by_kind(entries: Sequence[Entry], language: str) -> CheckedText:
    parts: list[CheckedText | str] = []
    rivals = _rivals(entries)
    for kind in _REVISIONS_FIRST:
        if of_kind := [entry for entry in entries if entry.kind == kind]:
            parts += [f"**{phrase(f'change_{kind}', language)}**\n\n"]
            parts += [*(_bullet(entry, rivals[entry.id], language) for entry in of_kind), "\n"]
    return CheckedText.join(*parts)


def _digest(
    title: str, entries: Sequence[Entry], quiet: Sequence[str], language: str
) -> CheckedText:
    """Write a section for each topic, in the order of their most important stories."""
    parts: list[CheckedText | str] = [f"# {escape_markdown(title)}\n\n"]
    rivals = _rivals(entries)
    for topic in dict.fromkeys(entry.topic or "" for entry in entries):
        parts.append(f"## {escape_markdown(topic)}\n\n")
        of_topic = (entry for entry in entries if entry.topic == topic)
        parts += [*(_bullet(e, rivals[e.id], language, labelled=True) for e in of_topic), "\n"]
    for topic in quiet:
        parts.append(f"## {escape_markdown(topic)}\n\n{phrase('no_change', language)}\n\n")
    return CheckedText.join(*parts)


def _bullet(
    entry: Entry, rivals: Sequence[Entry], language: str, *, labelled: bool = False
) -> CheckedText:
    is_labelled = labelled and entry.kind != "new"
    label = f"**{phrase(f'change_{entry.kind}', language)}:** " if is_labelled else ""
    parts: list[CheckedText | str] = [f"- {label}", entry.line(language), "\n"]
    if entry.previous:
        lead_in = phrase("page_said" if entry.page_changed else "earlier", language)
        parts.append(f"  - {lead_in}: “{entry.previous}”\n")
    if rivals:
        numbers = cite([rival.source.id for rival in rivals if rival.source])
        parts.append(f"  - {phrase('disputed', language)}: {numbers}\n")
    if entry.also:
        others = (f"{escape_markdown(one.publisher)} {cite([one.id])}" for one in entry.also)
        parts.append(f"  - {phrase('also_in', language)}: {', '.join(others)}\n")
    return CheckedText.join(*parts)
