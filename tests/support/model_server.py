"""A loopback HTTP server that answers as Ollama or an OpenAI-compatible server would, and fails on request."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class FakeModelServer:
    """`routes` maps a path to a function of the request's body. It returns a JSON value, a (status, value) pair, or
    an iterator of lines to stream, which drops the connection by raising ConnectionError."""

    def __init__(self):
        self.installed = {}
        self.requests = []
        self.hung_up = threading.Event()
        self.closing = threading.Event()
        self.routes = {
            "/api/version": lambda body: {"version": "0.24.0"},
            "/api/tags": lambda body: {"models": [{"name": n, "size": 10**9} | m for n, m in self.installed.items()]},
            "/api/show": lambda body: self.installed.get(body["model"], (404, {"error": "not found"})),
        }
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"fake": self}))
        self.address = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def add(self, name, parameters=1_700_000_000, context=8192, **shown):
        facts = {"general.architecture": "x", "x.context_length": context, "general.parameter_count": parameters}
        self.installed[name] = {"model_info": facts} | shown

    def bodies(self, path):
        return [body for asked, body, _ in self.requests if asked == path]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        self.fake.requests.append((self.path, body, self.headers))
        answer = self.fake.routes[self.path](body)
        status, answer = answer if isinstance(answer, tuple) else (200, answer)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        try:
            for line in [answer] if isinstance(answer, dict) else answer:
                data = (line if isinstance(line, str) else json.dumps(line) + "\n").encode()
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            self.wfile.write(b"0\r\n\r\n")
        except ConnectionError:
            self.fake.hung_up.set()
            self.close_connection = True

    do_GET = do_POST

    def log_message(self, *_):
        pass
