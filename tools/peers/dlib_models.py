"""Loads dlib, with the models and calls that `face_recognition` uses."""

import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dlib


def load() -> tuple[Callable[[Any, int], Any], Callable[[Any, Any], Any]]:
    """Gives the detector, and a function from an image and a box to 128 numbers."""
    package = importlib.util.find_spec("face_recognition_models")
    if not (package and package.origin and dlib.DLIB_USE_BLAS):
        sys.exit("the peer needs face_recognition_models, and a dlib that is built with BLAS")
    models = Path(package.origin).parent / "models"
    landmarks = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
    resnet = dlib.face_recognition_model_v1(
        str(models / "dlib_face_recognition_resnet_model_v1.dat")
    )

    def embed(image: Any, box: Any) -> Any:
        return list(resnet.compute_face_descriptor(image, landmarks(image, box), 1))

    return dlib.get_frontal_face_detector(), embed
