"""Makes a signature from a photo and its skin, and keeps every stage."""

from typing import NamedTuple

from edge.arrays import Array, Picture
from tools.papers.attention.detection import Head, head_in
from tools.papers.attention.features import find_features
from tools.papers.attention.focuses import Focuses, attend
from tools.papers.attention.matching import Signature, signature
from tools.papers.attention.saliency import Saliency, saliency


class Study(NamedTuple):
    head: Head
    saliency: Saliency
    focuses: Focuses
    signature: Signature | None  # none where no FOAs lie as a face's do


def study(picture: Picture, skin: Array) -> Study:
    head = head_in(picture, skin)
    maps = saliency(head)
    focuses = attend(maps.total)
    features = find_features(focuses, head.mask)
    return Study(head, maps, focuses, features and signature(head.picture, focuses, features))
