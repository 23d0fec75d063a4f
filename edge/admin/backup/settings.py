"""Compares a backup's settings with this door's, and asks for those that an admin chooses."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from edge.admin.settings.plans import Difference, Request, changed_recipient
from edge.admin.settings.topics import TOPICS, Topic, topic_of
from edge.config import Config, parse_config
from edge.config.keys import KEYS, Key, as_typed
from edge.errors import UsageError
from edge.files import replacing
from edge.formats.backup import Cover


class Comparison(NamedTuple):
    """Each difference goes from this door's value to the backup's."""

    differences: list[Difference]
    problem: str | None = None  # why the two could not be compared

    @property
    def by_topic(self) -> dict[Topic, list[Difference]]:
        found = {t: [d for d in self.differences if topic_of(d.key) == t] for t in TOPICS.values()}
        return {topic: differences for topic, differences in found.items() if differences}

    def suggested(self, people: int) -> list[str]:
        """A door in use keeps its settings. An empty one takes the backup's, except for those that
        could shut the admin out of the console.
        """
        return [topic.name for topic in self.by_topic if not people and topic.name != "console"]

    def lacking(self, topics: Collection[str]) -> list[Key]:
        """Gives the passwords and keys that these topics need. A backup never holds them."""
        return [each.key for each in self._of(topics) if each.key.about.file and each.new]

    def request(self, topics: Collection[str], typed: Mapping[str, str]) -> Request:
        """The door does without a password that is not in `typed`, and never reuses its own."""
        return Request(
            {
                key.name: typed.get(key.name, "") if key.about.file else as_typed(new)
                for key, _, new, _ in self._of(topics)
            }
        )

    def notes(self, topics: Collection[str], typed: Mapping[str, str]) -> list[str]:
        """Says what is left to do once these topics have been taken."""
        kept = [topic.title for topic in self.by_topic if topic.name not in topics]
        return [f"This door keeps its own settings for: {'; '.join(kept)}."] * bool(kept) + [
            f"A backup does not hold {key.name}, so give it again in the settings"
            f"{', or pair the reader again' * key.about.required}."
            for key in self.lacking(topics)
            if not typed.get(key.name)
        ]

    def _of(self, topics: Collection[str]) -> list[Difference]:
        return [each for each in self.differences if topic_of(each.key).name in topics]


def compare(cover: Cover, config: str | None, zone: str | None) -> Comparison:
    """`zone` is the system's. A backup without a configuration knows only its zone."""
    try:
        here = parse_config(config or "", "this door's")
        there = here if cover.config is None else parse_config(cover.config, "the backup's")
    except UsageError as error:
        return Comparison([], f"The settings cannot be compared, because of a fault in {error}.")
    here = _in_zone(here, zone)
    there = _in_zone(there, cover.zone or str(here.clock.zone))
    return Comparison(
        [
            Difference(key, key.value(here), key.value(there), key.weakens(here, there))
            for key in KEYS.values()
            if key.applies_to(there) and _differs(key, here, there)
        ]
    )


def create_config(path: Path, text: str) -> None:
    """A door that has no configuration file yet gets the backup's, with its comments."""
    with replacing(path) as file:
        file.write(text.encode())
    path.chmod(0o644)


def _differs(key: Key, here: Config, there: Config) -> bool:
    """A stored password is still good if the backup would send it to the same address."""
    old, new = key.value(here), key.value(there)
    return (
        bool(changed_recipient(key, here, there)) if key.about.file and old and new else old != new
    )


def _in_zone(config: Config, zone: str | None) -> Config:
    if config.clock.zone or zone not in available_timezones():
        return config
    clock = config.clock.model_copy(update={"zone": ZoneInfo(str(zone))})
    return config.model_copy(update={"clock": clock})
