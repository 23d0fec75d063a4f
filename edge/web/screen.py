"""The kiosk screen. It is given the screen's line to the door, and no other."""

import base64
import secrets
import threading
import time
from collections.abc import Callable

from flask import Blueprint, Response, abort, jsonify, render_template, request
from werkzeug.exceptions import BadRequest

from edge.access.keypad import KEYS
from edge.access.policy import WITH_CARD
from edge.config import DEFAULT_NOTICE, Config
from edge.hardware.sockets import Answer
from edge.languages.catalogues import Language, language
from edge.web.site import Site


def pages(site: Site) -> Blueprint:
    screen, ask, config = Blueprint("screen", __name__), site.screen, site.config
    latest_view = _at_most_every(0.05, lambda: ask("view"))
    latest_preview = _at_most_every(0.08, lambda: ask("preview"))
    one_tap = threading.Lock()
    edition = secrets.token_hex(8)  # a page from before a restart loads itself again

    def tap(verb: str, **arguments: object) -> Response:
        with one_tap:
            time.sleep(0.02)  # no finger is faster, and a flood must not reach the door
            return jsonify(ask(verb, **arguments))

    @screen.get("/")
    def page() -> str:
        languages = [language(code) for code in config.web.language]
        return render_template(
            "screen.html",
            config=config,
            page=edition,
            for_script=[each._asdict() | {"notice": _notice(config, each)} for each in languages],
            notice=_notice(config, languages[0]),
            takes_cards=config.has_reader and config.door.policy & WITH_CARD,
            rings=config.mqtt.rings_bell and (config.web.bell or config.inputs.bell),
        )

    @screen.get("/screen/view")
    def view() -> Response:
        return jsonify(latest_view() | {"page": edition})

    @screen.get("/screen/preview.jpg")
    def preview() -> Response:
        return jpeg_of(latest_preview())

    @screen.post("/screen/key")
    def key() -> Response:
        pressed = request.get_json()  # which no other site can send without leave
        if not (isinstance(pressed, str) and pressed in KEYS and config.keypad.screen):
            abort(400, "The screen has no such key.")
        return tap("key", key=pressed)

    @screen.post("/screen/shown")
    def shown() -> Response:
        match request.get_json():
            case [int(session), str(code)] if code in config.web.language:
                return tap("shown", session=session, language=code)
        raise BadRequest("The screen has no such language.")

    @screen.post("/screen/bell")
    def bell() -> Response:
        request.get_json()  # as for a key
        if not config.web.bell:
            abort(400, "The screen has no bell.")
        return tap("bell")

    return screen


def jpeg_of(answer: Answer) -> Response:
    if not answer["jpeg"]:
        return Response(status=204)
    return Response(base64.b64decode(answer["jpeg"]), mimetype="image/jpeg")


def _notice(config: Config, spoken: Language) -> str:
    """The default notice is translated, and is left out where it would be untrue."""
    notice = config.web.notice
    text = notice if isinstance(notice, str) else notice[spoken.code]
    if text != DEFAULT_NOTICE:
        return text
    return spoken.say(text) if config.door.uses_faces else ""


def _at_most_every(seconds: float, ask: Callable[[], Answer]) -> Callable[[], Answer]:
    """However many browsers ask, the door is asked no more often."""
    lock, due = threading.Lock(), 0.0
    answer: Answer = {}

    def recent() -> Answer:
        nonlocal answer, due
        with lock:
            if time.monotonic() >= due:
                answer, due = ask(), time.monotonic() + seconds
            return answer

    return recent
