import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_pattern_repeats_a_group_possessively():
    """Before Python 3.11.5, and so on Debian 12, `(?:…)*+` matches wrongly."""
    sources = [path for name in ("news_*", "mcp_tools") for path in ROOT.glob(f"{name}/**/*.py")]
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")
    assert sources
    assert [path.name for path in sources if possessive.search(path.read_text())] == []
