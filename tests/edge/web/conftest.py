import re

import pytest
from browsing import PASSWORD, Console, Screen, chromium, launch_web
from rig import free_port, wait_for

from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.admin.system import logins
from edge.config import Config, KeypadConfig
from edge.web.app import create_app
from edge.web.site import Site

HEALTH = {
    "faults": {},
    "frame_rate": 9,
    "uses_camera": True,
    "lock": "locked",
    "open": None,
    "mode": "normal",
    "hold_seconds": 0,
    "fire_alarm": False,
}


class Client:
    """Sends forms as the console's script does."""

    def __init__(self, app):
        self.client = app.test_client()
        self.get = self.client.get

    def token(self):
        return re.search('csrf_token" value="(.*?)"', self.get("/admin/setup").text)[1]

    def post(self, address, **form):
        data = {"csrf_token": self.token(), **form}
        return self.client.post(f"/admin{address}", data=data, headers={"X-Script": "1"})

    def confirm(self, answer, password=PASSWORD):
        assert answer["next"].startswith("/admin/confirm")
        return self.post(answer["next"].removeprefix("/admin"), password=password).json

    def log_in(self, password=PASSWORD, name="manager"):
        return self.post("/login", name=name, password=password)


@pytest.fixture
def asked():
    """What the door's admin socket has been asked."""
    return []


@pytest.fixture
def site(store, state, asked):
    def admin(verb, **arguments):
        asked.append((verb, arguments))
        return HEALTH

    def screen(verb, **arguments):
        return {"jpeg": "AAAA"} if verb == "preview" else {}

    logins.set_password(store, full_admin("a test"), "manager", PASSWORD)
    return Site(Config(keypad=KeypadConfig(screen=True)), None, state, screen, admin)


@pytest.fixture
def app(site):
    return create_app(site, local=True)


@pytest.fixture
def visitor(app):
    return Client(app)


@pytest.fixture
def manager(app):
    client = Client(app)
    assert client.log_in().json == {"next": "/admin"}
    return client


@pytest.fixture
def page_of(store):
    return lambda name: f"/people/{accounts.find(store, name).person.token}"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


class Pages:
    """The real `run` and `web` processes, and the tabs that look at them."""

    def __init__(self, rig, browser):
        self._rig, self._browser, self.tabs = rig, browser, []
        self.port, self.log = free_port(), rig.log
        (rig.folder / "log").touch()

    def configure(self, more="", web="", *, pad=True, **door):
        keypad = f"[keypad]\nscreen = {str(pad).lower()}"
        self._rig.configure(f"{more}\n{keypad}\n[web]\nport = {self.port}\n{web}", **door)

    def start(self, more="", web="", **options):
        self.configure(more, web, **options)
        self.start_web(meanwhile=self.start_door)

    def start_door(self):
        self.door = self._rig.run()

    def start_web(self, meanwhile=lambda: None):
        before = self.log().count("The screen is at")
        self.web = launch_web(self._rig)
        meanwhile()
        wait_for(lambda: self.log().count("The screen is at") > before)

    def at(self, other_rig):
        """Gives those of a second door, whose tabs are closed and checked with these."""
        other = Pages(other_rig, self._browser)
        other.tabs = self.tabs
        return other

    def screen(self, *size):
        self.tabs.append(Screen(self._browser, f"http://127.0.0.1:{self.port}", *size))
        return self.tabs[-1]

    def console(self, origin=None, **options):
        origin = origin or f"http://127.0.0.1:{self.port}"
        self.tabs.append(Console(self._browser, origin, **options))
        self.tabs[-1].open()
        return self.tabs[-1]


@pytest.fixture
def pages(rig, browser, store):
    logins.set_password(store, full_admin("a test"), "manager", PASSWORD)
    yield (opened := Pages(rig, browser))
    for tab in opened.tabs:
        tab.page.context.close()
    assert [complaint for tab in opened.tabs for complaint in tab.complaints] == []
