import pytest

from mcp_tools.errors import ToolError
from mcp_tools.workers import Parsers


async def test_a_crash_or_an_exception_costs_one_call():
    async with Parsers(1, seconds=60) as parsers:
        with pytest.raises(ToolError, match="crashed"):
            await parsers.run("os:_exit", 1)
        with pytest.raises(ToolError, match="ValueError"):
            await parsers.run("math:sqrt", -1)
        assert await parsers.run("math:sqrt", 4) == b"2.0"


async def test_a_hung_parser_is_stopped_at_its_deadline():
    async with Parsers(1, seconds=0.2) as parsers:
        with pytest.raises(ToolError, match="NEWS_TOOLS_PARSE_SECONDS"):
            await parsers.run("time:sleep", 600)
