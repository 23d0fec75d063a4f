"""`foveagate card`."""

from argparse import Namespace

from edge.access.cards import parse_card
from edge.admin import cards
from edge.cli.context import actor, config_of, running_door, store_of, usable_config
from edge.errors import UsageError
from edge.terminal import note, result


def card(arguments: Namespace) -> int:
    number = None if arguments.number is None else parse_card(arguments.number)
    if number and arguments.tap:
        raise UsageError("card takes either NUMBER or --tap")
    with store_of(arguments, create=False) as store:
        account = store.people.require(arguments.name)
        if arguments.tap:
            note("Hold the card to the reader.")
            number = cards.tapped_card(config_of(arguments), running_door(arguments))
        if arguments.revoke:
            account = cards.revoke(store, actor(), account.person.token, number)
        elif number:
            account = cards.assign(store, actor(), account.person.token, number)
    name, held = account.person.name, account.cards
    text = f"{name}: {', '.join(f'card {each}' for each in held) or 'no card'}"
    result(arguments.json, {"name": name, "cards": held}, text)
    if number and not arguments.revoke:
        for remark in cards.policy_remarks(usable_config(arguments)):
            note(remark)
    return 0
