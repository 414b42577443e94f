"""Answers, briefs and conversations as files. The renderers load only in the worker process."""

from news_agent.exports.downloads import download
from news_agent.exports.exporter import Exporter
from news_agent.exports.jobs import ExportWarning, Rendered
from news_agent.exports.options import ExportOptions

__all__ = [
    "ExportOptions",
    "ExportWarning",
    "Exporter",
    "Rendered",
    "download",
]
