"""Serves a match to a browser on this machine."""

import errno
import secrets
import socket
from collections.abc import Callable
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server
from werkzeug.utils import secure_filename

from ttr_sim._support.errors import InputError
from ttr_sim._viewer.match import STALE, Match
from ttr_sim._viewer.pages import play_page
from ttr_sim._viewer.session import Refused

HOST = "127.0.0.1"
HOST_NAMES = (HOST, "localhost")
MAX_REQUEST_BYTES = 10_000
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _refuse_other_sites() -> None:
    """Refuse another site's page, which could play, or read the game through a host name that points here."""
    host = request.headers.get("Host", "")
    if host.partition(":")[0].lower() not in HOST_NAMES:
        abort(403, f"This game is served only as {' or '.join(HOST_NAMES)}.")
    own_page = request.headers.get("Origin", f"http://{host}") == f"http://{host}"
    if not own_page or request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        abort(403, "Requests from another site's page are refused. Type this address into the address bar.")


def make_app(match: Match) -> Flask:
    """Build the Flask app: the play page, a POST for each command, and the replays."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(_refuse_other_sites)
    run = secrets.token_hex(8)  # tells a page that is left from an earlier run on this port
    page = play_page(match.edition, match.names, match.seat)
    commands: dict[str, Callable[[dict[str, Any]], Any]] = {
        "act": lambda body: match.act(
            body.get("action"),
            body.get("payment"),
            body.get("traded", ()),
            body.get("place"),
            body["version"],
        ),
        "advance": lambda body: match.advance(body["version"]),
        "hint": lambda body: match.hint(
            body.get("action"), body.get("payment"), body.get("traded", ()), body["version"]
        ),
        "new": lambda body: match.new_game(body["version"]),
        "review": lambda body: match.review(body["version"]),
    }

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS | {"X-Run": run})
        return response

    @app.errorhandler(InputError)
    def refuse(error: InputError) -> tuple[Response, int]:
        if request.method == "GET":  # a person is looking at this address
            return Response(str(error), mimetype="text/plain"), 409
        return jsonify(error=str(error), state=match.state()), 409

    @app.get("/")
    def index() -> str:
        return page

    @app.get("/state")
    def state() -> Response:
        return jsonify(state=match.state())

    @app.post(f"/<any({', '.join(commands)}):name>")
    def command(name: str) -> Response:
        body = request.get_json()
        versioned = isinstance(body, dict) and isinstance(body.get("version"), int)
        if not versioned or request.headers.get("X-Run", run) != run:
            raise Refused(STALE)
        return jsonify(answer=commands[name](body), state=match.state())

    def game_number() -> int | None:
        if request.args.get("run", run) != run:
            raise Refused("That game is gone: ttr-sim play has been started again since.")
        return request.args.get("game", type=int)

    @app.get("/replay.json")
    def replay_file() -> Response:
        response = Response(match.replay_text(game_number()), mimetype="application/json")
        name = secure_filename(f"ttr-{match.edition.name}-replay.json")
        response.headers["Content-Disposition"] = f"attachment; filename={name}"
        return response

    @app.get("/replay.html")
    def replay_page() -> str:
        return match.replay_page(game_number())

    return app


class _Quiet(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


def open_server(match: Match, port: int) -> BaseWSGIServer:
    """Return a server that is listening, for `serve_forever`. Port 0 takes any free one."""
    try:
        listener = socket.create_server((HOST, port))  # Werkzeug would exit on a failure
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise InputError(f"port {port} {cause}; choose another with --port, or any with --port 0") from None
    with listener:
        port = listener.getsockname()[1]
        app = make_app(match)
        return make_server(HOST, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno())
