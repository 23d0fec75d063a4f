"""The training portraits are FairFace's, with landmarks model-labelled by YuNet."""

from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from edge.arrays import Picture
from edge.vision.face import Face
from edge.vision.photos import files_under, read_photo
from tools.datasets import fairface_groups
from tools.yunet import YuNet


class Portrait(NamedTuple):
    picture: Picture
    face: Face
    group: str


def label_portraits(fairface: Path, yunet: YuNet) -> list[Portrait]:
    groups = fairface_groups(fairface)
    portraits = []
    for file in tqdm(files_under(fairface / "train"), desc="labelling", mininterval=5):
        picture = read_photo(file)
        if face := yunet.label(picture):
            portraits.append(Portrait(picture, face, groups[file]))
    return portraits
