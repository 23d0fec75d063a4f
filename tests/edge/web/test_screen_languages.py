"""Every state of the screen in every language, laid out by Chromium at both sizes."""

import re
from contextlib import ExitStack
from dataclasses import replace

import pytest
from browsing import Screen
from playwright.sync_api import expect
from rig import wait_for

from edge import languages
from edge.access.cues import Cue, View
from edge.access.enrolment import Enrolment, Invitee, Posed, Saved, Step
from edge.access.keypad import CODE_DIGITS, Pad
from edge.access.messages import Message
from edge.access.person import Person
from edge.access.policy import Policy
from edge.access.reasons import Reason
from edge.access.rules import Account
from edge.config import Config
from edge.languages.catalogues import language
from edge.web.server import serving
from tools.catalogues import marked

EVERY_LANGUAGE = {"language": languages.codes()}
DOORS = {
    "touch screen": {
        "door": {"policy": ["face+pin", "card"]},
        "keypad": {"screen": True},
        "reader": {"kind": "wiegand"},
        "web": {"bell": True, **EVERY_LANGUAGE},
        "mqtt": {"host": "127.0.0.1", "picture": True},  # no bridge runs, so nothing connects
    },
    "keypad": {"keypad": {"usb": True}, "inputs": {"scan_button": 24}, "web": EVERY_LANGUAGE},
    "camera alone": {"door": {"policy": "cmqe"}, "web": EVERY_LANGUAGE},
}
SHOWN_OTHERWISE = Cue.ASLEEP, Cue.PIN, Cue.NUMBER, Cue.WRONG_PIN, Cue.NO_FACES, Cue.NOT_RECOGNISED
# Gives what is wrong with the page as it stands.
FAULTS = r"""() => {
    const faults = [], box = (part) => part.getBoundingClientRect();
    const within = (a, b) => a.left > b.left - 1 && a.right < b.right + 1
        && a.top > b.top - 1 && a.bottom < b.bottom + 1;
    const covered = document.querySelector(".sheet.shown") ? "main, .camera"
        : document.querySelector(".result.shown") ? "main" : ".none";
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let text; (text = texts.nextNode()); ) {
        const part = text.parentElement, words = text.data.trim();
        if (!words || !part.checkVisibility() || part.closest(covered)) continue;
        const isSaid = part.dataset.say && words !== part.dataset.say;
        const isOwn = part.closest("bdi, kbd, .language") || !/[a-z]/i.test(words);
        if (document.documentElement.lang !== "en" && !isSaid && !isOwn) {
            faults.push(`English: ${words}`);
        }
        if (part.closest(".spoken")) continue;
        const range = new Range();
        range.selectNode(text);
        const inner = part.closest("button, .result, .sheet, .message, footer");
        const frames = [inner, inner.closest(".camera, main, #choice") ?? inner, document.body];
        const size = parseFloat(getComputedStyle(part).fontSize), line = box(range);
        const [left, right] = [line.left, line.right];  // a font's own leading may stick out
        const inked = { left, right, top: line.top + size / 3, bottom: line.bottom - size / 3 };
        if (!frames.every((frame) => within(inked, box(frame)))) faults.push(`cut off: ${words}`);
        if (size < 20) faults.push(`small: ${words}`);
    }
    for (const part of document.querySelectorAll("button, .badge, .dots i")) {
        if (!part.checkVisibility()) continue;
        const name = part.innerText.trim() || part.className;
        if (!within(box(part), box(part.closest(".camera, main, #choice, .result, .sheet")))) {
            faults.push(`cut off: ${name}`);
        }
        if (!part.matches("button")) continue;
        if (Math.min(box(part).width, box(part).height) < 44) faults.push(`small: ${name}`);
        if (!part.querySelector("svg, kbd") && !/^\d$/.test(name)) faults.push(`no icon: ${name}`);
    }
    return faults;
}"""
SURVEY = f"""async ([codes, views]) => {{
    const {{ show }} = await import("/static/view.js");
    const {{ choose, offerLanguages }} = await import("/static/languages.js");
    const faults = new Set();
    const look = (state) => ({FAULTS})().forEach((fault) => faults.add(`${{state}}, ${{fault}}`));
    for (const code of codes) {{
        for (const view of views) {{
            show(view);
            choose(code);
            look(`${{code}} ${{view.cue}}`);
        }}
        show({{ cue: "idle" }});
        offerLanguages(true);
        look(`${{code}} languages`);
        offerLanguages(false);
    }}
    return [...faults];
}}"""


def enrolment_views():
    """Gives each step at its wordiest, and the PIN pad with each of its remarks."""
    invitee = Invitee(Account(Person("", 12345, "")), "", may_pose=True)
    for policy in {Policy.FACE_AND_PIN}, {Policy.FACE_AND_PIN, Policy.CARD}:
        enrolment = Enrolment(0, invitee, frozenset(policy), 3650, 0, language="en")
        enrolment.saved = Saved(0, pin="402917", waits=True)
        for enrolment.step in Step:
            yield enrolment.view(None)
    enrolment.take_poses(Posed(0), 0)
    yield enrolment.view(None)
    enrolment.take_poses(Posed(0, (b"",)), 0)
    enrolment.take_card("1")
    for typed in "1", "111111", "402917", "1", "402917", "402917", "1":
        yield enrolment.view(None)
        enrolment.press("enter", Pad(typed), 0)
    yield enrolment.view(None)
    yield View(Cue.NUMBER, digits=CODE_DIGITS)


def every_view():
    hints = [View(each.cue, each.sentence) for each in Reason if each.hint and each.cue]
    views = [*map(View, Cue), View("down"), *hints, *(each.view for each in Message)]
    asides = [each.text for each in views if each.cue in (Cue.NO_ENTRY, Cue.RINGING, Cue.NO_BELL)]
    poses = marked("capture.py", "python", "translatable")
    return [
        *views,
        *(View(Cue.NUMBER, text, 11) for text in asides),
        *(View(Cue.CAPTURE, text) for text in poses),
        *enrolment_views(),
        View(Cue.WAIT, wait=900),
        View(Cue.WELCOME, "Maria del Carmen Wolfeschlegelsteinhausen-Bergerdorff"),
    ]


@pytest.fixture
def screen_of(site, browser, asked):
    """Serves a door with this configuration, whose view the test sets."""

    def serve(view=None, **sections):
        def door(verb, **arguments):
            asked.extend([arguments] if arguments else [])
            return {"jpeg": None} if verb == "preview" else view or {"cue": "idle"}

        door_site = replace(site, config=Config.model_validate(sections), screen=door)
        port = servers.enter_context(serving(door_site, 0, local=True))
        screen = Screen(browser, f"http://127.0.0.1:{port}")
        servers.callback(screen.page.context.close)
        return screen

    with ExitStack() as servers:
        yield serve


@pytest.mark.slow
@pytest.mark.parametrize("door", DOORS)
def test_nothing_is_cut_off_small_or_left_in_english(screen_of, door):
    screen = screen_of(**DOORS[door])
    views = every_view() if door == "touch screen" else [*map(View, SHOWN_OTHERWISE)]
    views += enrolment_views() if door == "keypad" else []
    survey = [
        languages.codes(),
        [each._asdict() for each in {repr(view): view for view in views}.values()],
    ]
    for width, height in (800, 480), (480, 800):
        screen.page.set_viewport_size({"width": width, "height": height})
        assert screen.page.evaluate(SURVEY, survey) == [], (width, height)


def test_the_survey_notices_each_kind_of_fault(screen_of):
    screen = screen_of(**DOORS["touch screen"])
    screen.find(".ring svg").evaluate("icon => icon.remove()")
    screen.find("footer").evaluate("footer => footer.style.fontSize = '15px'")
    faults = screen.page.evaluate(SURVEY, [["de"], [{"cue": "hint", "text": "Untranslated" * 9}]])
    kinds = {re.search(", (.*?):", fault)[1] for fault in faults}
    assert kinds == {"English", "cut off", "small", "no icon"}


def test_the_longest_notice_leaves_room_for_every_english_view(screen_of):
    door = DOORS["touch screen"]
    web = {"bell": True, "notice": ("Faces are compared here. " * 8)[:200]}
    screen = screen_of(**door | {"web": web})
    for width, height in (800, 480), (480, 800):
        screen.page.set_viewport_size({"width": width, "height": height})
        views = [each._asdict() for each in every_view()]
        assert screen.page.evaluate(SURVEY, [["en"], views]) == []


def test_a_visitor_switches_and_the_next_starts_in_the_first_language(screen_of):
    view = {"cue": "pin"}
    web = {"language": ["de", "ar"], "notice": {"de": "Lächeln.", "ar": "ابتسم."}}
    screen = screen_of(view, keypad={"screen": True}, web=web)
    screen.page.clock.install()
    html, keys = screen.find("html"), screen.find(".pad button")

    def switch():
        screen.press("Deutsch")
        screen.press("العربية")
        expect(html).to_have_attribute("dir", "rtl")
        expect(screen.find("#choice")).to_be_hidden()

    screen.sees("PIN eingeben")
    switch()
    screen.sees(language("ar").say("Enter your PIN"))
    screen.sees("ابتسم.")
    assert keys.nth(0).bounding_box()["x"] < keys.nth(2).bounding_box()["x"]
    view |= {"cue": "welcome", "text": "Hold still"}  # a name is never translated
    screen.sees(f"{language('ar').say('Welcome')} Hold still")
    view |= {"cue": "idle", "text": ""}
    screen.sees("Schauen Sie in die Kamera")
    screen.sees("Lächeln.")
    switch()
    screen.page.clock.fast_forward(46_000)
    expect(html).to_have_attribute("lang", "de")


def test_the_door_is_told_in_which_language_its_notice_is_shown(screen_of, asked):
    view = next(enrolment_views())._replace(session=7)._asdict()
    screen = screen_of(view, keypad={"screen": True}, web={"language": ["en", "de"]})
    screen.sees("3650 days after your access has ended")
    screen.find(".sheet .language").click()
    screen.press("Deutsch")
    wait_for(lambda: len(asked) == 2, 10)
    expect(screen.find("#choice")).to_be_hidden()
    screen.press("Ich willige ein")
    wait_for(lambda: len(asked) == 3, 10)
    shown = [{"session": 7, "language": code} for code in ("en", "de")]
    assert asked == [*shown, {"key": "1"}]
