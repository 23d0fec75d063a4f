import re
import shlex

import pytest

from edge.cli.main import foveagate
from tools import reference


@pytest.fixture
def pages(root):
    files = [root / "README.md", root / "CHANGELOG.md", *(root / "docs").rglob("*.md")]
    return {file: file.read_text("utf-8") for file in files}


def without_code(text):
    return re.sub(r"```.*?```", "", text, flags=re.S)


def anchors(text):
    headings = re.findall(r"^#+ (.*)", without_code(text), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_every_link_leads_to_a_file_and_a_heading(pages):
    broken = []
    for page, text in pages.items():
        for link in re.findall(r"\]\((?!https?:)([^)]*)\)", without_code(text)):
            name, _, anchor = link.partition("#")
            target = (page.parent / name).resolve() if name else page
            if not target.exists() or (anchor and anchor not in anchors(pages[target])):
                broken.append((page.name, link))
    assert broken == []


def test_the_readme_lists_every_page(root, pages):
    names = {str(page.relative_to(root)) for page in pages if page.parent != root}
    assert {name for name in names if f"({name})" not in pages[root / "README.md"]} == set()


def test_the_generated_pages_are_current():
    stale = [
        page.name for page, text in reference.pages().items() if page.read_text("utf-8") != text
    ]
    assert stale == [], f"run `{reference.COMMAND}`"


def test_every_page_that_the_code_names_exists(root):
    files = [
        file
        for folder in ("edge", "firmware_config", "tools", "examples")
        for file in (root / folder).rglob("*")
        if file.suffix in (".py", ".html", ".toml", ".service")
    ]
    named = {
        name for file in files for name in re.findall(r"docs/[\w/-]+\.md", file.read_text("utf-8"))
    }
    assert named
    assert {name for name in named if not (root / name).exists()} == set()


def test_every_button_and_page_that_the_manual_names_is_in_the_console(root, pages):
    files = [file for file in (root / "edge").rglob("*") if file.suffix in (".py", ".html", ".js")]
    console = " ".join(file.read_text("utf-8") for file in files)
    text = " ".join(" ".join(pages.values()).split())
    verbs = "press|under|then|choose|tick|tap|turn on|turn off|change"
    labels = set(re.findall(rf"\b(?i:{verbs}) \*\*([A-Z][^*]*)\*\*", text))
    assert len(labels) > 40
    assert {label for label in labels if label not in console} == set()


def test_every_command_in_the_manual_has_the_options_that_it_is_given(pages):
    text = "\n".join(text for page, text in pages.items() if page.name != "commands.md")
    lines = re.findall(r"(?:^|`|sudo )foveagate ([a-z][^`#\n]*)", text, re.M)
    assert lines
    for line in lines:
        command, words = foveagate, shlex.split(line)
        while words and hasattr(command, "commands") and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in each.opts + each.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= known, line
