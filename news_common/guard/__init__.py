"""HTTP to addresses that strangers choose: pages, redirects and webhooks."""

from news_common.guard.addresses import FetchError, Resolver, Target
from news_common.guard.client import GuardedHttp, Reply, deadline

__all__ = ["FetchError", "GuardedHttp", "Reply", "Resolver", "Target", "deadline"]
