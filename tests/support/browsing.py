"""Headless Chromium, used as a visitor and a manager use the pages."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PASSWORD = "a long password"
expect.set_options(timeout=40_000)
# Chromium builds the address bar's pop-ups for each tab, which costs more than our pages do. This
# list replaces Playwright's own, so it repeats those of its entries that keep the browser offline.
_UNUSED = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,"
    "InitialWebUI,WebUIReloadButton,SpareRendererForSitePerProcess,PaintHolding,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,OptimizationHints,Translate,"
    "NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch"
)
_FLAGS = ["--disable-gpu", f"--disable-features={_UNUSED}"]
# A page asks for video less often, which saves work, and for news sooner, which saves waiting.
_PACE = """{
    const wait = setTimeout, paces = { 60: 400, 150: 400, 2000: 500 };
    window.setTimeout = (act, ms, ...more) => wait(act, paces[ms] ?? ms, ...more);
}"""
_RECORDER = r"""
    window.seen = [];
    window.now = () => document.body.innerText.replace(/\s+/g, " ").toLowerCase();
    new MutationObserver(() => seen.push(now()))
        .observe(document, { subtree: true, attributeFilter: ["data-cue"] });
"""
_SEEN = """text => {
    const first = [...seen, now()].findIndex((each) => each.includes(text.toLowerCase()));
    return first >= 0 && seen.splice(0, first + 1);
}"""


def require(program):
    if not (found := shutil.which(program)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program}")
    return found


@contextmanager
def chromium(**options):
    program = require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS, **options)


def launch_web(rig):
    """`web` gives way to every other process, and on a busy machine it would never get a turn."""
    (rig.folder / "sitecustomize.py").write_text("import os\nos.nice = lambda increment: 0\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(rig.folder), prepend=os.pathsep)
        return rig.launch("web")


class Tab:
    """It agrees to every question, and keeps each script error and breach of the content policy."""

    def __init__(self, browser, origin, width, height, **options):
        viewport = {"width": width, "height": height}
        self.page = browser.new_page(base_url=origin, viewport=viewport, **options)
        self.page.set_default_timeout(40_000)
        self.page.add_init_script(_PACE)
        self.complaints = []
        self.page.on("pageerror", self.complaints.append)
        self.page.on("console", self._hear)
        self.page.on("dialog", lambda question: question.accept())
        self.find = self.page.locator

    def _hear(self, said):
        if "Policy" in said.text:
            self.complaints.append(said.text)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).first.click()

    def shown(self, text):
        return self.page.get_by_text(text).filter(visible=True)

    def sees(self, text):
        self.shown(text).first.wait_for()  # which looks more often than `expect` does

    def never_mentions(self, text):
        assert text not in self.page.inner_text("body")


class Screen(Tab):
    def __init__(self, browser, origin, width=800, height=480):
        super().__init__(browser, origin, width, height)
        self.page.add_init_script(_RECORDER)
        self.page.goto("/")

    def shows(self, cue):
        expect(self.find("body")).to_have_attribute("data-cue", cue)
        self.page.evaluate("seen.length = 0")

    def tap(self, digits, enter=True):
        expect(self.find(".pad")).to_be_visible()
        for key in [*digits.replace(" ", ""), *["enter"] * enter]:
            self.find(f"[data-key='{key}']").click(force=True)  # a finger waits for no redraw

    def sees(self, text):
        """Now or since the last look, because a result soon goes. Gives all that came before it."""
        return self.page.wait_for_function(_SEEN, arg=text, polling=50).json_value()

    def has_dots(self, typed):
        expect(self.find(".dots .typed")).to_have_count(typed)

    def has_on_top(self, selector):
        """Whether nothing covers the middle of it."""
        return self.find(selector).evaluate(
            """part => {
                const { x, y, width, height } = part.getBoundingClientRect();
                const top = document.elementFromPoint(x + width / 2, y + height / 2);
                return Boolean(top) && (part.contains(top) || top.matches(".guide"));
            }"""
        )


class Console(Tab):
    def __init__(self, browser, origin, **options):
        super().__init__(browser, origin, 390, 844, **options)

    def open(self, address=""):
        self.page.goto(f"/admin{address}")

    def sees(self, text):
        super().sees(text)
        self.find("html.scripted").wait_for()  # before which no form takes a touch

    def follow(self, *links):
        for link in links:
            self.page.get_by_role("link", name=link, exact=True).first.click()

    def field(self, label):
        return self.page.get_by_label(label).first

    def fill(self, fields):
        for label, value in fields.items():
            self.field(label).fill(value)

    def log_in(self, name="manager", password=PASSWORD):
        self.fill({"Your name": name, "Password": password})
        self.press("Log in")
        self.sees("Log out")

    def confirm(self, password=PASSWORD):
        self.sees("asks for it again")
        self.fill({"Your password": password})
        self.press("Confirm")

    def set_up(self, code, name="manager"):
        self.fill({"One-time code": code, "Your name": name})
        self.fill({"Password": PASSWORD, "Once more": PASSWORD})
        self.press("Set password")
        self.sees("Log out")

    def upload_backup(self, file, passphrase):
        self.find("[name=backup]").set_input_files(file)
        self.fill({"Its passphrase": passphrase})
        self.press("Look inside")
        self.sees("Restore this backup?")

    def download(self, button):
        with self.page.expect_download() as started:
            self.press(button)
        return started.value.path()
