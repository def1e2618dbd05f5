"""An OpenAI-compatible server on loopback that returns scripted responses."""

import json
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from helpers import WordEmbedder

EMBEDDING_DIMENSIONS = 24
SHUTDOWN_POLL_SECONDS = 0.01
DEFAULT_OUTPUTS_BY_SCHEMA = {
    "Events": {"events": []},
    "Knowledge": {"facts": [], "aliases": []},
    "Relations": {"relations": []},
    "TextResponse": {"text": "Written by the model."},
}


class HttpResponse(NamedTuple):
    status: int
    headers: dict
    body: dict


class RecordedRequest(NamedTuple):
    kind: str
    body: dict
    authorization: str | None


def make_completion(content=None, finish_reason="stop", **message_fields):
    message = {"role": "assistant", "content": content, **message_fields}
    return HttpResponse(200, {}, {"choices": [{"message": message, "finish_reason": finish_reason}]})


def make_tool_call_completion(tool_name, **arguments):
    function = {"name": tool_name, "arguments": json.dumps(arguments)}
    return make_completion(tool_calls=[{"id": "c1", "type": "function", "function": function}])


def make_embeddings_response(texts):
    vectors = WordEmbedder(EMBEDDING_DIMENSIONS).embed_documents(texts)
    rows = [{"index": index, "embedding": list(vector)} for index, vector in enumerate(vectors)]
    return HttpResponse(200, {}, {"data": rows[::-1]})  # reversed, because a client must sort by `index`


def get_request_kind(path, body):
    if path.endswith("/embeddings"):
        return "embeddings"
    return body.get("response_format", {}).get("json_schema", {}).get("name", "chat")


class RequestHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = RecordedRequest(get_request_kind(self.path, body), body, self.headers["Authorization"])
        self.server.requests.append(request)
        response = self.server.take_response(request)
        status, headers, response_body = (
            make_completion(json.dumps(response)) if isinstance(response, dict) else response
        )
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(response_body).encode())

    def log_message(self, *_):
        pass


class FakeLlmServer(ThreadingHTTPServer):
    """A request's kind is the name of its response schema, "chat" if it has none, or "embeddings".

    `script` has a queue of responses for each kind. An entry is a dict, which is sent as the structured output; a
    tuple of status, headers and body; or a function that returns either. An empty queue gives a default response.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self.script = defaultdict(list)
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[SHUTDOWN_POLL_SECONDS], daemon=True).start()

    def take_response(self, request):
        if queue := self.script[request.kind]:
            entry = queue.pop(0)
            return entry() if callable(entry) else entry
        if request.kind == "embeddings":
            return make_embeddings_response(request.body["input"])
        return DEFAULT_OUTPUTS_BY_SCHEMA.get(request.kind) or make_completion("NO_REPLY")

    def get_request_bodies(self, kind):
        """Return the bodies of the requests of `kind`, oldest first."""
        return [request.body for request in self.requests if request.kind == kind]
