"""Messages that shape the remaining steps of a brief."""

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.events import FINAL_STATUSES, NodeEvent
from news_agent.store import Transaction, events, runs
from news_agent.store.runs import RunRow

_MAX_MESSAGES = 20


def is_open(run: RunRow) -> bool:
    return _refusal(run) is None


def add(tx: Transaction, run: RunRow, message: str) -> None:
    """Store a message for a running brief, together with its acknowledgement."""
    if refusal := _refusal(run):
        raise NewsAgentError(ErrorCode.WRONG_STATE, refusal)
    noted = NodeEvent(
        node_name="steer_node", node_output=f"Noted for the remaining steps: {message}"
    )
    seq = events.append(tx, run.id, [noted])
    runs.change(tx, run, steering=[*(run.steering or []), message], steered_seq=seq)


def _refusal(run: RunRow) -> str | None:
    revise = f"POST /v1/runs/{run.id}/revise makes a new version of a finished brief."
    if run.kind != "brief":
        return "Only a brief can be steered."
    if run.steering_closed or run.status in FINAL_STATUSES:
        return f"It is too late to steer this brief. {revise}"
    if len(run.steering or []) >= _MAX_MESSAGES:
        return f"A brief can be steered {_MAX_MESSAGES} times. {revise}"
    return None
