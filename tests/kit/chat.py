"""An OpenAI-compatible chat endpoint on loopback, which answers as a test says."""

import json
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG, HANG_UP = object(), object()
VERSE = [
    "My kitten is asleep upon the mat",
    "She dreams of fish and sunshine all the day",
    "And when she wakes she climbs inside my hat",
    "Then knocks my coffee off and runs away",
]


def completion(content, finish_reason="stop", **message):
    message |= {"role": "assistant", "content": content}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}, {}


def failure(status, message="No.", headers=None, **error):
    return status, {"error": {"message": message, **error}}, headers or {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        chat, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with chat.lock:
            chat.calls.append({"path": self.path, "headers": dict(self.headers), **body})
            answer = chat.script.pop(0) if len(chat.script) > 1 else chat.script[0]
        answer = answer(body) if callable(answer) else answer
        if answer is HANG:
            chat.waiting.set()
            select.select([self.connection], [], [], 60)
            chat.left.set()
        if answer in (HANG, HANG_UP):
            return
        answer = "\n".join(answer) if isinstance(answer, list) else answer
        status, sent, headers = completion(answer) if isinstance(answer, str) else answer
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(sent if isinstance(sent, bytes) else json.dumps(sent).encode())

    def log_message(self, *_):
        pass


class ScriptedChat(ThreadingHTTPServer):
    """`script` holds the answers in turn, and the last is repeated.

    An answer is text, lines, a status with a body and headers, or a function of the request.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.calls, self.lock = [VERSE], [], threading.Lock()
        self.waiting, self.left = threading.Event(), threading.Event()

    def said(self, call=-1):
        return self.calls[call]["messages"][-1]["content"]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
