"""The words that an export adds around the answer, in the answer's language."""

import tomllib
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files

from news_agent.text.phrases import phrase


@dataclass(frozen=True)
class Labels:
    answer: str
    brief: str
    check: str
    conversation: str
    answers: str
    version: str
    as_of: str
    extracts: str
    partial: str
    tally: str
    ruled: str
    sources: str
    evidence: str
    findings: str
    finding: str
    figures: str
    coverage: str
    timeline: str
    more: str
    undated: str
    read_in_part: str
    high: str
    medium: str
    unverified: str
    unsupported: str
    unsure: str
    draft: str
    unanswered: str
    shortened: str
    review: str
    unsigned: str
    signed: str
    overrode: str
    supported: str
    erased_user: str
    date_pattern: str
    months: str

    def day(self, day: date | None) -> str:
        if day is None:
            return self.undated
        return self.date_pattern.format(
            day=day.day, month=self.months.split()[day.month - 1], year=day.year
        )


@cache
def _languages() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("labels.toml").read_text("utf-8"))


def labels_for(language: str) -> Labels:
    return Labels(
        check=phrase("fact_check", language),
        ruled=phrase("mark_ruled", language),
        sources=phrase("sources", language),
        undated=phrase("undated", language),
        read_in_part=phrase("read_in_part", language),
        findings=phrase("key_findings", language),
        **_languages().get(language, _languages()["en"]),
    )
