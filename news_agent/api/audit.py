"""The trail of who approved, cancelled, exported or deleted what."""

import structlog

log = structlog.get_logger()


def audit(action: str, user: str, target: str) -> None:
    log.info("audit", action=action, user_id=user, target=target)
