"""A loopback server that answers in Anthropic's, Gemini's or Azure's protocol, or as a proxy."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DECISION = '{"fetch": true, "queries": ["port"]}'
WORDS = ["The port", " closed."]
ARGUMENTS = {"q": "port"}


@dataclass
class Received:
    path: str
    headers: dict
    body: dict


class NativeServer(ThreadingHTTPServer):
    """Every reply counts 1,000 tokens in (600 read from a cache, 300 written) and 20 out."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.received = []
        self.failure = None
        """A status and a body, in place of every reply."""
        self.finish = None
        """A finish reason, in the protocol's own words."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.received.append(Received(self.path, headers, body))
        if self.server.failure:
            status, reply = self.server.failure
        elif self.path.startswith("/v1/messages"):
            status, reply = 200, _anthropic(body, self.server.finish)
        elif self.path.startswith("/v1beta/models/"):
            status, reply = 200, _gemini(body, ":stream" in self.path, self.server.finish)
        else:
            status, reply = 200, _chat_completions(body)
        streamed = isinstance(reply, list) and status == 200
        self.send_response(status)
        self.send_header("content-type", "text/event-stream" if streamed else "application/json")
        self.end_headers()
        if not streamed:
            self.wfile.write(json.dumps(reply).encode())
            return
        for event in reply:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


def _anthropic(body, finish):
    usage = {
        "input_tokens": 100,
        "cache_read_input_tokens": 600,
        "cache_creation_input_tokens": 300,
        "output_tokens": 20,
    }
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"]}
    if not body.get("stream"):
        block, reason = {"type": "text", "text": DECISION}, "end_turn"
        if tools := body.get("tools"):
            reason = "tool_use"
            block = {"type": reason, "id": "t1", "name": tools[0]["name"], "input": ARGUMENTS}
        return message | {"content": [block], "stop_reason": finish or reason, "usage": usage}
    begun = message | {"content": [], "usage": usage | {"output_tokens": 1}}
    return [
        {"type": "message_start", "message": begun},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "ping"},
        *(
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": t}}
            for t in WORDS
        ),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": finish or "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _gemini(body, streamed, finish):
    def response(part, written, **ending):
        usage = {
            "promptTokenCount": 1000,
            "cachedContentTokenCount": 600,
            "candidatesTokenCount": written,
            "thoughtsTokenCount": 15,
            "totalTokenCount": 1015 + written,
        }
        candidate = {"content": {"role": "model", "parts": [part]}, **ending}
        return {"candidates": [candidate], "usageMetadata": usage}

    ending = {"finishReason": finish or "STOP"}
    if streamed:
        return [response({"text": WORDS[0]}, 2), response({"text": WORDS[1]}, 5, **ending)]
    if tools := body.get("tools"):
        name = tools[0]["functionDeclarations"][0]["name"]
        return response({"functionCall": {"name": name, "args": ARGUMENTS}}, 5, **ending)
    return response({"text": DECISION}, 5, **ending)


def _chat_completions(body):
    details = {"cached_tokens": 600, "cache_write_tokens": 300}
    usage = {"prompt_tokens": 1000, "completion_tokens": 20, "prompt_tokens_details": details}
    if body.get("stream"):
        return [
            {"choices": [], "prompt_filter_results": []},
            *({"choices": [{"index": 0, "delta": {"content": text}}]} for text in WORDS),
            {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
            {"choices": [], "usage": usage},
        ]
    message = {"role": "assistant", "content": DECISION}
    if tools := body.get("tools"):
        function = {"name": tools[0]["function"]["name"], "arguments": json.dumps(ARGUMENTS)}
        message["tool_calls"] = [{"id": "t1", "type": "function", "function": function}]
    return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage}
