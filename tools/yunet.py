"""OpenCV's own YuNet labels the training faces, and is the reference for "face found"."""

from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Picture
from edge.errors import InputError
from edge.vision.face import Face, mean_face
from edge.vision.warps import cut, window


class YuNet:
    def __init__(self, model: Path) -> None:
        try:
            self._detector = cv2.FaceDetectorYN.create(str(model), "", (320, 320), 0.6)
        except cv2.error:
            raise InputError(f"{model}: not face_detection_yunet_2023mar.onnx") from None

    def faces(self, picture: Picture) -> list[Face]:
        """Gives every face, the largest first."""
        self._detector.setInputSize(picture.shape[1::-1])
        rows = self._detector.detect(picture)[1]
        faces = [
            Face(row[:2] + row[2:4] / 2, row[2:4], row[4:14].reshape(5, 2))
            for row in ([] if rows is None else rows.astype(np.float64))
        ]
        return sorted(faces, key=lambda face: -face.size)

    def label(self, portrait: Picture) -> Face | None:
        """Averages several views of a tight portrait, since one view's landmarks wander."""
        height, width = portrait.shape[:2]
        centre = np.array([width - 1, height - 1]) / 2
        views = []
        for margin, roll in (1.2, 0.0), (1.4, 0.08), (1.6, -0.08), (1.9, 0.0):
            for mirror in False, True:
                matrix = window(centre, margin * max(height, width), 160, roll, mirror)
                if faces := self.faces(cut(portrait, matrix, 160)):
                    views.append(faces[0].moved(cv2.invertAffineTransform(matrix)))
        return mean_face(views) if len(views) >= 6 else None
