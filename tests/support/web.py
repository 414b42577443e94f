"""A scripted news web on loopback: Tavily's protocol, publishers' pages and any other route."""

import json
import math
import re
import selectors
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

_COMMON = {"a", "an", "and", "at", "for", "in", "is", "of", "on", "the", "to", "was", "what"}


@dataclass
class Article:
    title: str
    text: str
    publisher: str = "Harbour Times"
    published: datetime | date | str | None = field(
        default_factory=lambda: datetime.now(UTC) - timedelta(hours=1)
    )

    def __post_init__(self):
        if isinstance(self.published, str):
            parse = date.fromisoformat if len(self.published) == 10 else datetime.fromisoformat
            self.published = parse(self.published)
        if type(self.published) is date:
            self.published = datetime(*self.published.timetuple()[:3], 12, tzinfo=UTC)

    def html(self):
        meta = {"og:title": self.title, "og:site_name": self.publisher}
        if self.published:
            meta["article:published_time"] = self.published.isoformat()
        head = "".join(f'<meta property="{k}" content="{escape(v)}">' for k, v in meta.items())
        body = "".join(f"<p>{escape(line)}</p>" for line in self.text.splitlines() if line.strip())
        return (
            f'<!doctype html><html lang="en"><head><title>{escape(self.title)}</title>{head}</head>'
            '<body><nav><a href="/">Home</a></nav>'
            f"<main><article><h1>{escape(self.title)}</h1>{body}</article></main>"
            "<footer>All rights reserved.</footer></body></html>"
        )


@dataclass
class Reply:
    """`body` is HTML, bytes, a JSON value, or an iterator of bytes to stream."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Request:
    method: str
    host: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def server_bind(self):
        """Without the base class's reverse DNS look-up."""
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def handle_error(self, request, client_address):
        """Clients hang up mid-reply on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        target = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        host, query = self.server.server_address[0], dict(parse_qsl(target.query))
        reply = self.server.answer(
            Request(self.command, host, target.path, query, self.headers, sent)
        )
        time.sleep(reply.delay)
        body, headers = reply.body, {"Content-Type": "text/html; charset=utf-8"}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json"}
        if isinstance(body, Iterator):
            headers["Connection"] = "close"
        else:
            body = [body.encode() if isinstance(body, str) else body]
            headers["Content-Length"] = len(body[0])
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        """Requests are kept in `Web.requests`."""


class Web:
    """Each publisher has its own address in 127.0.1.0/24."""

    def __init__(self, articles=(), search_delay=0.0, page_delay=0.0):
        self._listening = selectors.DefaultSelector()
        self._closed = threading.Event()
        self._folder = tempfile.TemporaryDirectory()
        self._origins = {}
        self.url = self._listen("127.0.0.1")
        self.reset()
        self.search_delay, self.page_delay = search_delay, page_delay
        for article in articles:
            self.add(article)
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._thread.join()
        for key in list(self._listening.get_map().values()):
            key.fileobj.server_close()
        self._listening.close()
        self._folder.cleanup()

    def reset(self):
        self.requests, self._routes, self._articles = [], {}, {}
        self._postings = defaultdict(dict)
        self.search_delay = self.page_delay = 0.0

    def env(self, cache_dir=None):
        """Settings for a tools server. It caches only when given a folder."""
        uncached = {"NEWS_TOOLS_SEARCH_CACHE_SECONDS": "0", "NEWS_TOOLS_PAGE_CACHE_SECONDS": "0"}
        return {
            "NEWS_TOOLS_PROVIDERS": "tavily",
            "NEWS_TOOLS_TAVILY_URL": self.url,
            "NEWS_TOOLS_ALLOW_NETWORKS": "127.0.0.0/8",
            "NEWS_TOOLS_CACHE_DIR": str(cache_dir or self._folder.name),
        } | ({} if cache_dir else uncached)

    def origin(self, publisher):
        if publisher not in self._origins:
            self._origins[publisher] = self._listen(f"127.0.1.{len(self._origins) + 1}")
        return self._origins[publisher]

    def host(self, publisher):
        return urlsplit(self.origin(publisher)).hostname

    def add(self, article):
        url = f"{self.origin(article.publisher)}/story/{len(self._articles)}"
        self._articles[_place(url)] = url, article
        for word, count in Counter(_words(article.title) * 2 + _words(article.text)).items():
            self._postings[word][_place(url)] = count / (count + 1.2)
        return url

    def route(self, path, reply, publisher=None):
        """A bare path is served on every host; a URL or a publisher limits it to one."""
        url = self.origin(publisher) + path if publisher else path
        self._routes[_place(url)] = reply
        return url if "://" in url else self.url + url

    def unroute(self, path):
        del self._routes[_place(path)]

    def fail_searches(self, status=500):
        self.route("/search", Reply({"detail": {"error": "The search is down."}}, status))

    def limit_searches(self, seconds):
        """Answer 429 to a search that comes within `seconds` of the last. Returns those served."""
        served, lock, last = [], threading.Lock(), [-math.inf]

        def search(request):
            with lock:
                if time.monotonic() - last[0] < seconds:
                    return Reply({}, 429, {"Retry-After": math.ceil(seconds)})
                last[0] = time.monotonic()
                served.append(request.json)
            return self._search(request.json)

        self.route("/search", search)
        return served

    @property
    def searches(self):
        return [r.json for r in self.requests if (r.method, r.path) == ("POST", "/search")]

    def hits(self, path):
        host, path = _place(path)
        return sum(r.path == path and host in (None, r.host) for r in self.requests)

    def _listen(self, host):
        server = _Server((host, 0), _Handler)
        server.answer = self._answer
        self._listening.register(server, selectors.EVENT_READ)
        return f"http://{host}:{server.server_address[1]}"

    def _accept(self):
        while not self._closed.is_set():
            for key, _ in self._listening.select(0.05):
                key.fileobj.handle_request()

    def _answer(self, request):
        self.requests.append(request)
        place = request.host, request.path
        if reply := self._routes.get(place) or self._routes.get((None, request.path)):
            return reply(request) if callable(reply) else reply
        if (request.method, request.path) == ("POST", "/search"):
            return self._search(request.json)
        if place in self._articles:
            return Reply(self._articles[place][1].html(), delay=self.page_delay)
        if request.path == "/":
            return Reply(self._front_page(request.host), delay=self.page_delay)
        return Reply("<h1>Not found</h1>", 404)

    def _front_page(self, host):
        items = "".join(
            f'<article><h2><a href="{url}">{escape(article.title)}</a></h2></article>'
            for (its_host, _), (url, article) in self._articles.items()
            if its_host == host
        )
        return f"<html><head><title>Front page</title></head><body>{items}</body></html>"

    def _search(self, ask):
        if not 0 < len(ask["query"]) <= 400:
            return Reply({"detail": {"error": "The query must have 1 to 400 characters."}}, 400)
        if ask.get("start_date") and ask["start_date"] == ask.get("end_date"):
            return Reply({"detail": {"error": "start_date and end_date cannot be the same."}}, 400)
        scores = Counter()
        for word in dict.fromkeys(_words(ask["query"])):
            found = self._postings.get(word, {})
            for place, weight in found.items():
                scores[place] += weight * math.log(1 + len(self._articles) / len(found))
        results = []
        for place, score in scores.most_common():
            url, article = self._articles[place]
            if len(results) < ask.get("max_results", 5) and _wanted(ask, place[0], article):
                published = article.published and article.published.astimezone(UTC)
                results.append(
                    {
                        "title": article.title,
                        "url": url,
                        "content": article.text[:300],
                        "score": score / (score + 1),
                        "published_date": published and format_datetime(published, usegmt=True),
                    }
                )
        return Reply({"query": ask["query"], "results": results}, delay=self.search_delay)


def _wanted(ask, host, article):
    first, last = ask.get("start_date", ""), ask.get("end_date", "9999")
    return (
        host in (ask.get("include_domains") or [host])
        and host not in ask.get("exclude_domains", [])
        and (not article.published or first <= article.published.date().isoformat() <= last)
    )


def _place(url):
    parts = urlsplit(url)
    return parts.hostname, parts.path


def _words(text):
    return [word for word in re.findall(r"\w+", text.lower()) if word not in _COMMON]
