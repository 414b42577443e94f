"""Sends requests to a gateway, and reads its refusals."""

import http.client
from contextlib import closing
from urllib.parse import urlsplit

import httpx


def port_of(web):
    return urlsplit(web.url).port


def send(gateway, method, target, headers=(), body=None):
    """The target goes exactly as it is written."""
    with closing(http.client.HTTPConnection("127.0.0.1", gateway.port, timeout=30)) as connection:
        connection.request(method, target, body, dict(headers))
        reply = connection.getresponse()
        return httpx.Response(reply.status, headers=reply.getheaders(), content=reply.read())


def refusal(reply):
    assert reply.headers["content-type"] == "application/problem+json"
    problem = reply.json()
    assert problem["status"] == reply.status_code
    assert problem["request_id"] == reply.headers["x-request-id"]
    assert problem["error"]["message"] == problem["detail"]
    return reply.status_code, problem["code"]
