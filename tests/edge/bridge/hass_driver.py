"""Home Assistant with its MQTT integration and the doorbell's blueprint, kept to this machine.

It runs in Home Assistant's own Python, and answers each line of JSON with another.
"""

import asyncio
import json
import sys
from unittest import mock

from homeassistant import auth, bootstrap, config_entries, core, core_config, loader
from homeassistant.components import http, image
from homeassistant.helpers import device_registry
from homeassistant.setup import async_setup_component

HERE = "127.0.0.1"


def stay_here(event, arguments):
    address = arguments[1] if event in ("socket.connect", "socket.bind") else None
    if isinstance(address, tuple) and address[0] != HERE and address != ("", 0):  # a client
        raise PermissionError(f"{address} is not this machine")


async def start(folder, broker_port, http_port, blueprint):
    hass = core.HomeAssistant(folder)
    loader.async_setup(hass)
    hass.config.skip_pip = True
    config = {"http": {"server_host": [HERE], "server_port": http_port}}
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    assert await bootstrap.async_load_base_functionality(hass)
    await core_config.async_process_ha_core_config(hass, {})
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    for domain in "homeassistant", "http":
        assert await async_setup_component(hass, domain, config), domain
    await hass.async_start()
    entry = config_entries.ConfigEntry(
        domain="mqtt",
        title="MQTT",
        data={"broker": HERE, "port": broker_port, "protocol": "5"},
        options={},
        source="user",
        version=2,
        minor_version=1,
        unique_id=None,
        discovery_keys={},
        subentries_data=None,
    )
    await hass.config_entries.async_add(entry)
    phone = device_registry.async_get(hass).async_get_or_create(
        config_entry_id=entry.entry_id, identifiers={("mqtt", "phone")}, name="My phone"
    )
    inputs = {"bell": "event.front_door_bell", "phone": phone.id}
    automations = [
        {"use_blueprint": {"path": blueprint, "input": inputs | more}}
        for more in ({"message": "Ring!"}, {"picture": "image.front_door_picture"})
    ]
    assert await async_setup_component(hass, "automation", {"automation": automations})
    return hass


async def main():
    async def read():
        return json.loads(await asyncio.to_thread(sys.stdin.readline) or "null")

    async def notify(call):
        entity = call.data["data"].get("image", "").rpartition("/")[2]
        picture = (await image.async_get_image(hass, entity)).content if entity else b""
        notifications.append({"message": call.data["message"], "picture": picture[:3].hex()})

    @core.callback
    def remember(event):
        if state := event.data["new_state"]:
            history.append([state.entity_id, state.state])

    hass, notifications, history = await start(**await read()), [], []
    hass.services.async_register("notify", "mobile_app_my_phone", notify)
    hass.bus.async_listen("state_changed", remember)
    while (call := await read()) is not None:
        if call:
            await hass.services.async_call(**call, blocking=True)
        states = {each.entity_id: each.as_dict() for each in hass.states.async_all()}
        answer = {"states": states, "history": history, "notifications": notifications}
        print(json.dumps(answer, default=str), flush=True)
    await hass.async_stop()


if __name__ == "__main__":
    sys.addaudithook(stay_here)
    with mock.patch.object(http, "async_get_source_ip", mock.AsyncMock(return_value=HERE)):
        asyncio.run(main())
