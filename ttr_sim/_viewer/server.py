"""Serves a match to a browser on this machine."""

import errno
import secrets
import socket
import threading
from collections.abc import Callable
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from ttr_sim._support.errors import InputError
from ttr_sim._viewer.match import Match, Refused
from ttr_sim._viewer.pages import play_page

HOST = "127.0.0.1"
HOST_NAMES = (HOST, "localhost")
MAX_REQUEST_BYTES = 10_000
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
STALE = "The game had moved on, perhaps in another tab, so that click did nothing. This is how it stands now."


def _refuse_strangers() -> None:
    """Another site's page could otherwise play, or read the game through a host name that points here."""
    host = request.headers.get("Host", "")
    if host.partition(":")[0].lower() not in HOST_NAMES:
        abort(403, f"This game is served only as {' or '.join(HOST_NAMES)}.")
    own_page = request.headers.get("Origin", f"http://{host}") == f"http://{host}"
    if not own_page or request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        abort(403, "Requests from another site's page are refused. Type this address into the address bar.")


def make_app(match: Match) -> Flask:
    app = Flask(__name__, static_folder=None)
    lock = threading.Lock()
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(_refuse_strangers)
    run = secrets.token_hex(8)  # tells a page that is left from an earlier run on this port
    page = play_page(match.edition, match.names, match.seat)
    commands: dict[str, Callable[[dict[str, Any]], Any]] = {
        "act": lambda body: match.act(body.get("action"), body.get("payment")),
        "advance": lambda _: match.advance(),
        "hint": lambda _: match.hint(),
        "new": lambda _: match.new_game(),
    }

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS | {"X-Run": run})
        return response

    @app.errorhandler(InputError)
    def refuse(error: InputError) -> tuple[Response, int]:
        with lock:
            return jsonify(error=str(error), state=match.state()), 409

    @app.get("/")
    def index() -> str:
        return page

    @app.get("/state")
    def state() -> Response:
        with lock:
            return jsonify(state=match.state())

    @app.post(f"/<any({', '.join(commands)}):name>")
    def command(name: str) -> Response:
        body = request.get_json()
        with lock:
            current = isinstance(body, dict) and body.get("version") == match.version
            if not current or request.headers.get("X-Run", run) != run:
                raise Refused(STALE)
            return jsonify(answer=commands[name](body), state=match.state())

    @app.get("/replay.json")
    def replay_file() -> Response:
        with lock:
            headers = {"Content-Disposition": f"attachment; filename=ttr-{match.edition.name}-replay.json"}
            return Response(match.replay_text(), mimetype="application/json", headers=headers)

    @app.get("/replay.html")
    def replay_page() -> str:
        with lock:
            return match.replay_page()

    return app


class _Quiet(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


def open_server(match: Match, port: int) -> BaseWSGIServer:
    """A server that is listening, for `serve_forever`. Port 0 takes any free one."""
    try:
        listener = socket.create_server((HOST, port))  # Werkzeug would exit on a failure
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise InputError(f"port {port} {cause}; choose another with --port, or any with --port 0") from None
    with listener:
        port = listener.getsockname()[1]
        app = make_app(match)
        return make_server(HOST, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno())
