"""Computes the peers' features for `tools.compare`, with their own libraries.

It reads an .npz of `files` and their `aligned` faces, and writes one of `dlib` embeddings (NaN
where dlib saw no face) and `lbph` histograms.
"""

import sys

import cv2
import dlib
import numpy as np

from tools.peers.dlib_models import load


def main() -> None:
    detect, embed = load()
    work = np.load(sys.argv[1])
    embeddings = np.full((len(work["files"]), 128), np.nan)
    for row, file in enumerate(work["files"]):
        image = dlib.load_rgb_image(str(file))
        if boxes := detect(image, 1):  # one upsampling, as `face_recognition` does by default
            embeddings[row] = embed(image, max(boxes, key=lambda box: box.area()))
    lbph = cv2.face.LBPHFaceRecognizer.create()
    lbph.train(list(work["aligned"]), np.arange(len(embeddings), dtype=np.int32))
    np.savez(sys.argv[2], dlib=embeddings, lbph=np.concatenate(lbph.getHistograms()))


if __name__ == "__main__":
    main()
