"""Let the user edit a brief's plan."""

from prompt_toolkit import prompt

from news_agent.cli.plain import escape_markdown
from news_agent.cli.views import View, picked

_KEYS = (
    "Enter starts · a number edits or removes · + adds · Ctrl-D leaves it waiting · Ctrl-C cancels"
)


def edit_plan(view: View, plan: list[str]) -> list[str]:
    """Let the user edit a plan. Return its questions, or none if they will decide later."""
    questions = list(plan)
    view.hint(f"\n{_KEYS}")
    try:
        while reply := prompt("plan> ").strip():
            edited = _edit(questions, reply)
            if edited:
                questions = edited
                view.choices("Plan", questions)
            else:
                view.warning(_KEYS if edited is None else "A plan needs at least one question.")
    except EOFError:
        return []
    return questions


def _edit(questions: list[str], reply: str) -> list[str] | None:
    edited = list(questions)
    if reply.startswith("+"):
        edited.append(reply[1:].strip() or prompt("New question: "))
    elif (index := picked(reply, questions)) is not None:
        edited[index] = prompt(
            "Edit, or clear to remove: ", default=escape_markdown(questions[index])
        )
    else:
        return None
    return [question.strip() for question in edited if question.strip()]
