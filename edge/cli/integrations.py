"""The commands for the API's tokens and the webhooks."""

import click

from edge.cli import env
from edge.cli.options import either, flag, foveagate, json_option
from edge.errors import UsageError
from edge.terminal import note, result


@foveagate.command()
@click.argument("name", required=False)
@click.option(
    "--scope",
    "scopes",
    type=click.Choice(["read", "people", "door"]),
    multiple=True,
    help="What it may do. Repeat it for several.",
)
@click.option("--until", metavar="DATE", help="Its last day. Without one, it does not expire.")
@flag("--revoke", help="End the token for good.")
@json_option
def token(
    name: str | None, scopes: tuple[str, ...], until: str | None, revoke: bool, as_json: bool
) -> None:
    """Make or revoke a token for the API, or list the tokens.

    A new token is shown only once.
    """
    from edge.access.rules import parse_day
    from edge.admin.integrations import tokens
    from edge.store.records.subjects import Scope

    if not name and (scopes or until or revoke):
        raise UsageError("--scope, --until and --revoke need the token's NAME")
    either("scopes", "revoke", required=bool(name))
    either("until", "revoke")
    last_day = parse_day(until) if until is not None else None
    with env.store(create=bool(scopes)) as store:
        if not name:
            for each in (found := tokens.listed(store, env.actor())):
                record = each.model_dump(mode="json", exclude={"marks"})
                result(as_json, record, f"{each.name}, {tokens.in_words(each, env.today())}")
            if not found:
                note("There is no token, so the API is off.")
        elif revoke:
            tokens.revoke(store, env.actor(), name)
            result(as_json, {"name": name, "revoked": True}, f"{name}: revoked")
        else:
            chosen = list(map(Scope, scopes))
            secret = tokens.make(store, env.actor(), name, chosen, env.today(), last_day)
            result(as_json, {"name": name, "token": secret}, secret)
            note("This token is not shown again.")


@foveagate.command()
@click.argument("name", required=False)
@click.argument("url", required=False)
@click.option(
    "--type",
    "types",
    type=click.Choice(["entry", "refusal", "bell", "alarm", "enrolment", "note"]),
    multiple=True,
    help="Send only these events. By default, it sends all but notes.",
)
@flag("--names", help="Put people's names in the messages.")
@flag("--test", help="Send a test message now.")
@flag("--remove", help="Send it nothing more.")
@json_option
def webhook(
    name: str | None,
    url: str | None,
    types: tuple[str, ...],
    names: bool,
    test: bool,
    remove: bool,
    as_json: bool,
) -> None:
    """Add, test or remove a webhook, or list the webhooks.

    A new webhook's secret is shown only once.
    """
    from edge.admin.integrations import webhooks
    from edge.store.records.subjects import EventType

    if (not name and (test or remove)) or (not url and (types or names)):
        raise UsageError("--test and --remove need a NAME; --type and --names need a URL too")
    either("url", "test", "remove", required=bool(name))
    zone = env.usable_config().clock.zone
    with env.store(create=bool(url)) as store:
        if not name:
            for each in (found := webhooks.listed(store, env.actor(), zone)):
                facts = each.url, ", ".join(each.types), "with names" * each.names, each.problem
                result(as_json, each._asdict(), f"{each.name}: {'; '.join(filter(None, facts))}")
            if not found:
                note("There is no webhook.")
        elif url:
            chosen = list(map(EventType, types)) or webhooks.USUAL_TYPES
            secret = webhooks.add(store, env.actor(), name, url, chosen, names)
            result(as_json, {"name": name, "secret": secret}, secret)
            note("The receiver checks each message with this secret. It is not shown again.")
        elif test:
            webhooks.send_test(store, env.actor(), name, zone)
            result(as_json, {"name": name, "accepted": True}, f"{name}: the test was accepted")
        else:
            webhooks.remove(store, env.actor(), name)
            result(as_json, {"name": name, "removed": True}, f"{name}: removed")
