"""The commands that take an answer to its sign-off: find, show, edit, sign and share."""

import itertools
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from news_agent.cli.options import Display, Target, display_options, json_option, target_options
from news_agent.cli.plain import note, say, unescaped
from news_common.text import one_line

if TYPE_CHECKING:
    from news_agent.contract.answers import Claim
    from news_agent.contract.review import Share, SignOff, Version


@click.command()
@click.argument("words", nargs=-1)
@click.option("--shared", is_flag=True, default=None, help="Only what others shared with you.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@json_option
@target_options
def find(
    words: tuple[str, ...], shared: bool | None, limit: int, as_json: bool, target: Target
) -> None:
    """Find answers by the words in them or in their questions."""
    from news_agent.cli.connection import all_items, connect
    from news_agent.cli.exits import Exit
    from news_agent.cli.views import print_json
    from news_agent.text.phrases import translations

    with connect(target) as client:
        list_page = partial(client.list_runs, q=" ".join(words) or None, shared=shared or None)
        runs = list(itertools.islice(all_items(list_page), limit))
    if not runs:
        note("Nothing was found.")
        sys.exit(Exit.NOTHING_FOUND)
    for run in runs:
        if as_json:
            print_json(run)
            continue
        answer = run.answer
        facts = [f"version {answer.version}"] if answer and run.revision_of else []
        facts += ["signed"] * bool(run.sign_offs) + [f"from {run.owner}"] * (run.role != "owner")
        title = answer.title if answer else None
        if run.kind == "check":
            facts.insert(0, "fact check")
            # A draft with no title of its own is known by its first words.
            title = None if title in translations("fact_check") else title
        subject = one_line(title or run.query, 70)
        about = f" ({', '.join(facts)})" if facts else ""
        say(f"{run.id}  {run.created_at.astimezone():%Y-%m-%d %H:%M}  {subject}{about}")


@click.command()
@click.argument("run")
@json_option
@target_options
def show(run: str, as_json: bool, target: Target) -> None:
    """Show an answer with its numbered claims, its versions and its sign-offs."""
    from news_agent.cli.connection import connect
    from news_agent.cli.views import print_json

    with connect(target) as client:
        found, versions = client.get_run(run), client.list_versions(run)
    if as_json:
        print_json(found)
    elif found.answer is None:
        raise click.UsageError(f"This run is {found.status}, and has no answer.")
    else:
        say(found.answer.text)
        say("\n".join(["\nClaims", *map(_claim_lines, found.answer.claims)]))
        say("\n".join(["\nVersions", *(_version_lines(one, run) for one in versions)]))


@click.command()
@click.argument("run")
@click.option("--rewrite", type=(int, str), metavar="CLAIM TEXT", multiple=True, help="Reword it.")
@click.option("--remove", type=int, metavar="CLAIM", multiple=True, help="Take a sentence out.")
@click.option(
    "--override",
    type=(int, click.Choice(["supported", "unsupported", "unsure"]), str),
    metavar="CLAIM VERDICT NOTE",
    multiple=True,
    help="Rule that it is supported, unsupported or unsure, and say why.",
)
@click.option("--drop-source", type=int, metavar="SOURCE", multiple=True, help="Do without it.")
@click.option("--title", help="Set the title.")
@display_options
@target_options
def edit(run: str, title: str | None, display: Display, target: Target, **given: Any) -> None:
    """Correct an answer, as its next version.

    `news-agent show RUN` numbers the claims. Every option but --title can be repeated.
    """
    from news_agent.cli.choose_view import view_for
    from news_agent.cli.connection import connect
    from news_agent.cli.turns import Turn, exit_code

    edits: list[dict[str, Any]] = [
        *({"claim": claim, "text": text} for claim, text in given["rewrite"]),
        *({"claim": claim, "remove": True} for claim in given["remove"]),
        *({"claim": n, "verdict": verdict, "note": why} for n, verdict, why in given["override"]),
        *({"drop_source": source} for source in given["drop_source"]),
        *([{"title": title}] if title else []),
    ]
    if not edits:
        raise click.UsageError("Give at least one edit.")
    with connect(target) as client:
        version = Turn(client, view_for(display), client.edit(run, edits)).finish()
    if version.answer:
        note(f"Version {version.answer.version}: {target.command('show', version.id)}")
    sys.exit(exit_code(version))


@click.command()
@click.argument("run")
@click.option("--note", "text", metavar="TEXT", help="Kept with the sign-off.")
@json_option
@target_options
def sign(run: str, text: str | None, as_json: bool, target: Target) -> None:
    """Sign off the newest version of an answer."""
    from news_agent.cli.connection import connect
    from news_agent.cli.views import print_json

    with connect(target) as client:
        signed = client.sign_off(run, text)
    if as_json:
        print_json(signed)
    else:
        say("\n".join(map(_sign_off_line, signed.sign_offs)))


@click.command()
@click.argument("run")
@click.option("--with", "user_id", metavar="USER", help="Share it with this user.")
@click.option("--group", metavar="NAME", help="Share it with this group.")
@click.option("--reviewer", is_flag=True, help="Let them edit and sign, not only read.")
@click.option("--end", metavar="SHARE", help="End the share with this id.")
@json_option
@target_options
def share(
    run: str,
    user_id: str | None,
    group: str | None,
    reviewer: bool,
    end: str | None,
    as_json: bool,
    target: Target,
) -> None:
    """Share an answer with all its versions, and list whom it is shared with."""
    from news_agent.cli.connection import connect
    from news_agent.cli.views import print_json

    if reviewer and not (user_id or group):
        raise click.UsageError("--reviewer needs --with or --group.")
    with connect(target) as client:
        if user_id or group:
            client.share(run, user=user_id, group=group, role="reviewer" if reviewer else "reader")
        if end:
            client.unshare(run, end)
        shares = client.list_shares(run)
    if not shares:
        note("It is shared with nobody.")
    for one in shares:
        if as_json:
            print_json(one)
        else:
            say(_share_line(one))


def _claim_lines(claim: "Claim") -> str:
    from news_agent.text.marks import described

    lines = [f"{claim.id:>3}  {described(claim)}: {unescaped(claim.text)}"]
    if review := claim.review:
        lines.append(f"{review.user or 'A reviewer'} overrode {review.was}. {review.note or ''}")
    elif claim.is_flagged:
        lines.append(unescaped(claim.reason))
    return "\n     ".join(lines)


def _version_lines(version: "Version", shown: str) -> str:
    facts = [version.run_id, version.edited_by, unescaped(version.revision_note or "")]
    facts += [None if version.version else version.status, "(shown)" * (version.run_id == shown)]
    line = f"{version.version or '':>3}  {'  '.join(filter(None, facts))}"
    return "\n     ".join([line, *map(_sign_off_line, version.sign_offs)])


def _sign_off_line(signed: "SignOff") -> str:
    when = f"{signed.at.astimezone():%Y-%m-%d %H:%M}"
    return f"Signed off by {signed.user or 'an erased user'}, {when}. {signed.note or ''}".rstrip()


def _share_line(given: "Share") -> str:
    return f"{given.id}  {given.role:<8}  {given.user or f'group {given.group}'}"
