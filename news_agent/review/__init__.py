"""What people do with a finished answer: correct it, sign it off, share it and find it again."""

from news_agent.review.reading import Reading
from news_agent.review.reviewing import Reviewing
from news_agent.review.sharing import Sharing
from news_agent.store.shares import Viewer

__all__ = ["Reading", "Reviewing", "Sharing", "Viewer"]
