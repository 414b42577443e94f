"""Tool calls that return the structured result, or the error's text."""

from mcp import types


def outcome(result):
    return result["content"][0]["text"] if result["isError"] else result["structuredContent"]


def message(tool, arguments):
    params = {"name": tool, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


def rpc(tool, arguments, **headers):
    accept = {"Accept": "application/json, text/event-stream"}
    return {"json": message(tool, arguments), "headers": accept | headers}


def titles(result):
    return [article["title"] for article in result["articles"]]


def failures(result):
    return [(failure["provider"], failure["code"]) for failure in result["failures"]]


class Client:
    def __init__(self, session):
        self._session = session

    async def search(self, query="port strike", **options):
        return await self.call("get_latest_news", {"query": query} | options)

    async def scrape(self, url, **options):
        return await self.call("scrape_website", {"url": url} | options)

    async def call(self, tool, arguments):
        params = types.CallToolRequestParams(name=tool, arguments=arguments)
        request = types.ClientRequest(types.CallToolRequest(params=params))
        result = await self._session.send_request(request, types.CallToolResult)
        return outcome(result.model_dump())
