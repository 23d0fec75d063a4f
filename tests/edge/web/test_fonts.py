"""Names on the screen, drawn by a Chromium that can see only the fonts that the installer adds."""

import os
import subprocess
from pathlib import Path

import pytest
from browsing import Screen, chromium, require

from edge.web.server import serving
from firmware_config.packages import FONTS

NAMES = [
    "山田 さくら",
    "김민준",
    "王芳",
    "अनन्या शर्मा",
    "கவிதா",
    "สมชาย ใจดี",
    "ليلى حسن",
    "נועה כהן",
    "Nguyễn Ελένη Щукина",
]
# The letters of the name that are drawn as a character that no font has is drawn.
EMPTY_BOXES = """name => {
    const pen = new OffscreenCanvas(96, 96).getContext("2d", { willReadFrequently: true });
    pen.font = `48px ${getComputedStyle(name).fontFamily}`;
    const drawn = (letter) => {
        pen.clearRect(0, 0, 96, 96);
        pen.fillText(letter, 24, 64);
        return pen.getImageData(0, 0, 96, 96).data.join();
    };
    const box = drawn("\\u{10FFFD}");
    return [...name.textContent].filter((letter) => letter !== " " && drawn(letter) === box);
}"""


def only_fonts_of(packages, folder):
    """The environment of a program that is to see no others."""
    listing = subprocess.run([require("dpkg"), "-L", *packages], capture_output=True, text=True)
    if listing.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {', '.join(packages)}")
    (folder / "fonts").mkdir(parents=True)
    for file in listing.stdout.splitlines():
        if file.endswith((".ttf", ".ttc", ".otf")):
            (folder / "fonts" / Path(file).name).symlink_to(file)
    places = f"<dir>{folder}/fonts</dir><cachedir>{folder}/cache</cachedir>"
    (folder / "fonts.conf").write_text(f"<fontconfig>{places}</fontconfig>")
    return os.environ | {"FONTCONFIG_FILE": str(folder / "fonts.conf")}


@pytest.mark.parametrize(("packages", "unreadable"), [(FONTS, 0), (["fonts-dejavu-core"], 6)])
def test_the_installers_fonts_have_each_script(site, tmp_path, packages, unreadable):
    view, boxed = {"cue": "welcome"}, []
    site.screen = lambda verb: view if verb == "view" else {"jpeg": None}
    environment = only_fonts_of(packages, tmp_path / "fontconfig")
    with serving(site, 0, local=True) as port, chromium(env=environment) as browser:
        screen = Screen(browser, f"http://127.0.0.1:{port}")
        for name in NAMES:
            view["text"] = name
            screen.sees(name)
            if screen.find(".welcome bdi").evaluate(EMPTY_BOXES):
                boxed.append(name)
    assert len(boxed) == unreadable, boxed
