"""What limits.sh talks to and feeds the binary with: text, an MCP server, a model's API."""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def text(*parts: str) -> None:
    r"""Writes the parts. A number repeats the next, with # as a counter. \n ends a line; \\n writes \n."""
    times = 1
    for part in parts:
        if part.isdigit():
            times = int(part)
            continue
        part = re.sub(r"\\(\\?)n", lambda found: r"\n" if found[1] else "\n", part)
        for start in range(0, times, 1 << 16):
            block = range(start, min(times, start + (1 << 16)))
            sys.stdout.write(
                "".join(part.replace("#", str(i)) for i in block)
                if "#" in part
                else part * len(block)
            )
        times = 1


def mcp() -> None:
    """Answers a call with as many sentences as its argument n asks for."""
    for line in sys.stdin:
        request = json.loads(line)
        sentences = request.get("params", {}).get("arguments", {}).get("n", 0)
        result = {
            "initialize": {
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "m"},
            },
            "tools/list": {
                "tools": [{"name": "read_page", "inputSchema": {"type": "object"}}]
            },
            "tools/call": {
                "content": [{"type": "text", "text": "Lunch is at one. " * sentences}]
            },
        }.get(request.get("method"), {})
        if "id" in request:
            print(
                json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}),
                flush=True,
            )


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(
            b'{"choices": [{"message": {"role": "assistant", "content": "Done."}}]}'
        )


def model() -> None:
    """Prints its address, and answers every chat request."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
