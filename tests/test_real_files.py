"""Photos and folders as people bring them, through the command line and the console."""

import io
import os
import re
import subprocess
import sys
import unicodedata
import zipfile

import numpy as np
import pytest
from PIL import Image

from edge.admin.actors import full_admin
from edge.admin.system import logins
from edge.cli.main import main
from edge.config import Config
from edge.models.installed import networks_folder
from edge.store.store import Store
from edge.vision.photos import entries
from edge.web.app import create_app
from edge.web.site import Site
from tools import build_gallery

TURNS = Image.Transpose
ORIENTATIONS = [
    None, TURNS.FLIP_LEFT_RIGHT, TURNS.ROTATE_180, TURNS.FLIP_TOP_BOTTOM, TURNS.TRANSPOSE,
    TURNS.ROTATE_90, TURNS.TRANSVERSE, TURNS.ROTATE_270,
]  # fmt: skip


def write_forms(image, box, folder):
    """One photo in every form. `box` is its face."""
    folder.mkdir()
    for orientation, turn in enumerate(ORIENTATIONS, 1):
        exif = Image.Exif()
        exif[0x0112] = orientation
        turned = image if turn is None else image.transpose(turn)
        turned.save(folder / f"exif{orientation}.jpg", exif=exif)
        if orientation == 6:
            turned.save(folder / "sideways.HEIC", exif=exif.tobytes())
    image.save(folder / "heic.jpg", "HEIF")
    image.save(folder / "webp", "WEBP")
    image.save(folder / "progressive.JPG", progressive=True)
    for mode, name in {
        "CMYK": "cmyk.jpg",
        "L": "grey.jpg",
        "LA": "la.png",
        "RGBA": "rgba.png",
    }.items():
        image.convert(mode).save(folder / name)
    image.convert("P", palette=Image.Palette.ADAPTIVE).save(folder / "palette.png")
    Image.fromarray(np.asarray(image.convert("L"), np.uint16) * 257).save(folder / "deep.png")
    x, y, width, height = box
    middle, half = x + width / 2, image.height * 3 / 8
    image.crop((middle - half, 0, middle + half, image.height)).resize((6000, 8000)).save(
        folder / "48mp.jpg"
    )
    image.crop((x - width / 20, y - height / 10, x + width * 1.05, y + height * 1.05)).save(
        folder / "passport.jpg"
    )
    for degrees in -20, 20:
        image.rotate(degrees, Image.BICUBIC, center=(middle, y + height / 2)).save(
            folder / f"tilt{degrees}.jpg"
        )
    return entries(folder)


@pytest.mark.parametrize("setup", ["embedded", "networks"])
def test_every_form_is_the_same_person(setup, shared, foveagate, state, tmp_path, request):
    people = entries(shared / "faces/london")[:4]
    if setup == "networks":
        state.mkdir()
        networks_folder(state).symlink_to(request.getfixturevalue("networks"))
        assert foveagate("models", "install").status == 0
    for person in people:
        assert foveagate("enrol", person.name, entries(person)[0]).status == 0
    clean, name = entries(people[1])[1], people[1].name
    [record] = foveagate("identify", "--json", clean).records
    forms = write_forms(Image.open(clean).convert("RGB"), record["box"], tmp_path / "forms")
    named = {r["file"]: r["person"] for r in foveagate("identify", "--json", clean, *forms).records}
    assert named == dict.fromkeys(named, name)
    assert foveagate("enrol", name, *forms).status == 0

    logins.add(Store(state), full_admin("root"), "admin", "p" * 10)
    app = create_app(Site(Config(), None, state, None, None), local=True)
    app.config["WTF_CSRF_ENABLED"] = False
    console = app.test_client()
    console.post("/admin/login", data={"name": "admin", "password": "p" * 10})
    for form in forms:
        upload = {"source": "photos", "photo": (io.BytesIO(form.read_bytes()), form.name)}
        page = console.post("/admin/why", data=upload, follow_redirects=True).text
        assert re.findall(r"The best candidate, (\w+)", page) == [name], form.name


@pytest.mark.parametrize(
    "name", ["Zoë Ñandú", "김민수", "محمد", "D'Arcy O\u2019Neil", "=a/../b\\c"]
)
def test_any_name_in_either_unicode_form(foveagate, photos, state, name):
    assert foveagate("enrol", unicodedata.normalize("NFD", name), photos / "ann").status == 0
    assert foveagate("people", "--json").records == [{"name": name, "faces": 5}]
    assert (foveagate("remove", name).status, [p for p in state.rglob("*") if p.is_dir()]) == (
        0,
        [],
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_DATA")
def test_what_is_past_a_limit_is_refused_in_little_memory_and_time(root, state, tmp_path, photos):
    Image.new("1", (40_000, 4_000)).save(tmp_path / "pixels.png")
    for name, size in {"bytes.jpg": 1 << 30, "large.backup": 9 << 30}.items():
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
    with (
        zipfile.ZipFile(tmp_path / "bomb", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb,
        bomb.open("gallery.json", "w") as member,
    ):
        for _ in range(600):
            member.write(bytes(1 << 20))
    os.mkfifo(tmp_path / "pipe.jpg")
    refusals = {
        "120 megapixels": ["identify", "pixels.png"],
        "256 MB": ["identify", "bytes.jpg"],
        "not a file": ["identify", "pipe.jpg"],
        "100 at most": ["enrol", "ann", *[photos / "ann/000.jpg"] * 101],
        "4096 KB": ["import", "bomb"],
        "8 GB": ["restore", "large.backup"],
    }
    caps = ["prlimit", f"--data={500 << 20}", "--cpu=10", sys.executable, "-m", "edge"]
    for limit, command in refusals.items():
        done = subprocess.run(
            [*caps, "--state", state, *command],
            input="a passphrase\n",
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(root)},
        )
        assert (done.returncode, limit in done.stderr) == (1, True), done.stderr


def test_a_gallerys_paths_are_never_followed(photos, state, tmp_path):
    build_gallery.main([str(photos), str(tmp_path / "gallery")])
    with zipfile.ZipFile(tmp_path / "gallery", "a") as gallery:
        gallery.writestr("../outside", "text")
    assert main(["--state", str(state), "import", str(tmp_path / "gallery")]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["gallery", "state"]
    assert not list(tmp_path.parent.rglob("outside"))
