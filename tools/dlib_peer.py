"""The benchmark's peer: dlib, called as `face_recognition` calls it. It runs in its own Python.

Each line on standard input names a frame; each line out is the milliseconds that it took tuned
(half size, no upsampling), or "none" if dlib saw no face.
"""

import importlib.util
import sys
import time
from pathlib import Path

import dlib
import numpy as np


def main() -> None:
    package = importlib.util.find_spec("face_recognition_models")
    if not (package and package.origin and dlib.DLIB_USE_BLAS):
        sys.exit("the peer needs face_recognition_models, and a dlib that is built with BLAS")
    models = Path(package.origin).parent / "models"
    detect = dlib.get_frontal_face_detector()
    landmarks = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
    network = dlib.face_recognition_model_v1(
        str(models / "dlib_face_recognition_resnet_model_v1.dat")
    )
    gallery = np.random.default_rng(0).normal(size=(int(sys.argv[1]), 128))
    for line in sys.stdin:
        half = dlib.resize_image(dlib.load_rgb_image(line.rstrip("\n")), 0.5)
        start = time.perf_counter()
        boxes = list(detect(half, 0))[:1]
        for box in boxes:
            embedding = np.array(network.compute_face_descriptor(half, landmarks(half, box), 1))
            np.linalg.norm(gallery - embedding, axis=1).argmin()
        print((time.perf_counter() - start) * 1000 if boxes else "none", flush=True)


if __name__ == "__main__":
    main()
