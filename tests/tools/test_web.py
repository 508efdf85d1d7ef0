"""Every request here goes to a server that the test starts on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.commands import perform

from sayso.core.errors import SaysoError
from sayso.core.settings import Settings
from sayso.tools.base import Context
from sayso.tools.extensions import transfer, web

HTML, JSON = {"Content-Type": "text/html"}, {"Content-Type": "application/json"}
HITS = json.dumps({"results": [{"title": "Tea", "url": "http://localhost/tea", "content": "绿茶"}]}).encode()


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.seen.append((self.path, self.headers, sent))
        status, headers, body = self.server.pages.get(self.path.partition("?")[0], (404, {}, b""))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(pages):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.pages, server.seen, server.url = pages, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def fetch(root, url):
    return web.fetch_page.prepare(Context(root, Settings(web="fetch")), {"url": url})


async def test_a_page_becomes_text_only_once_approved(serve, workspace):
    page = "<meta charset=gbk><title>茶</title><script>x()</script><p>绿茶 &amp;\n <b>红茶</b><pre>a\n  b</pre>"
    server = serve({"/": (302, {"Location": "/tea"}, b""), "/tea": (200, HTML, page.encode("gbk"))})
    action = fetch(workspace, f"{server.url}/?q=1")
    assert (action.preview, action.confined, server.seen) == (f"GET {server.url}/?q=1", False, [])
    assert (await perform(action)).text == "茶\n绿茶 & 红茶\na\n  b"


async def test_a_redirect_cannot_reach_another_private_address(serve, workspace):
    inner = serve({"/": (200, HTML, b"private")})
    outer = serve({"/": (302, {"Location": inner.url}, b"")})
    with pytest.raises(SaysoError, match="private address"):
        await perform(fetch(workspace, outer.url))
    assert inner.seen == []


def test_which_addresses_are_public():
    private = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1"
    disguised = "fd00::1 fec0::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::a00:1 2002:7f00:1::"
    assert [number for number in f"{private} {disguised}".split() if transfer.is_public(number)] == []
    assert all(map(transfer.is_public, ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"]))


@pytest.mark.parametrize(
    ("page", "problem"),
    [
        ((500, {}, b""), "answered 500"),
        ((302, {"Location": "/"}, b""), "redirects more"),
        ((302, {"Location": "ftp://127.0.0.1/"}, b""), "not a web address"),
        ((200, {"Content-Type": "image/png"}, b"x"), "not text"),
        ((200, HTML, b"x" * 2000), "larger than"),
        ((200, {"Content-Length": "99"}, b"cut"), "failed"),
    ],
)
async def test_bad_answers(serve, workspace, monkeypatch, page, problem):
    monkeypatch.setattr(transfer, "MAX_BYTES", 1000)
    with pytest.raises(SaysoError, match=problem):
        await perform(fetch(workspace, serve({"/": page}).url))


@pytest.mark.parametrize("url", ["", "file:///a", "http://", "http://localhost:99999", "http://a\nb"])
def test_bad_addresses(workspace, url):
    with pytest.raises(SaysoError, match="not a web address"):
        fetch(workspace, url)


async def test_searxng(serve, workspace):
    server = serve({"/search": (200, JSON, HITS)})
    action = web.web_search.prepare(Context(workspace, Settings(web="searxng", searxng=server.url)), {"query": "茶&a"})
    assert (await perform(action)).text == "Tea\nhttp://localhost/tea\n绿茶"
    assert server.seen[0][0] == "/search?q=%E8%8C%B6%26a&format=json"
    assert action.preview.endswith(server.url + server.seen[0][0])


async def test_tavily(serve, workspace, monkeypatch):
    server = serve({"/": (200, JSON, HITS)})
    monkeypatch.setattr(web, "TAVILY", server.url)
    monkeypatch.setenv("TAVILY_API_KEY", "hunter2")
    action = web.web_search.prepare(Context(workspace, Settings(web="tavily")), {"query": "茶"})
    assert (await perform(action)).summary == "Found 1 result"
    [(_, headers, sent)] = server.seen
    assert (headers["Authorization"], action.preview) == ("Bearer hunter2", f"POST {server.url}\n{sent}")
    assert "hunter2" not in repr(action)


@pytest.mark.parametrize(
    ("text", "codec", "declared"),
    [("£5 déjà", "cp1252", "Windows-1252"), ("绿茶", "gbk", '"GBK"'), ("绿茶", "utf-8", "nonsense")],
)
async def test_a_page_is_read_in_the_encoding_that_its_server_names(serve, workspace, text, codec, declared):
    server = serve({"/": (200, {"Content-Type": f"text/plain; charset={declared}"}, text.encode(codec))})
    assert (await perform(fetch(workspace, server.url))).text == text
