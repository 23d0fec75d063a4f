from contextlib import closing
from functools import partial

import pytest
from receivers import Receiver


@pytest.fixture
def token(foveagate, store):
    def make(*scopes, name=None, more=()):
        options = [each for scope in scopes for each in ("--scope", scope)]
        made = foveagate("token", name or "+".join(scopes), *options, *more, "--json")
        return made.records[0]["token"]

    return make


@pytest.fixture
def call_with(app):
    def call(secret, method, path, body=None, **more):
        headers = {"Authorization": f"Bearer {secret}"}
        more |= {} if body is None else {"json": body}
        return app.test_client().open(f"/api/v1{path}", method=method, headers=headers, **more)

    return call


@pytest.fixture
def call(call_with, token):
    return partial(call_with, token("people", "door", name="Gym"))


@pytest.fixture
def receiver():
    with closing(Receiver()) as opened:
        yield opened
