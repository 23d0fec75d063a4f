"""Drawn people as pictures, frames and files."""

from functools import cache

import cv2

from edge.demo.drawing import draw_person
from edge.hardware.frames import Frame

RESIDENTS = {"ann": 1, "bob": 2, "cy": 3}
ANN, BOB, STRANGER = 1, 2, 0

drawn = cache(draw_person)


def visit(person, frames=6):
    """Pictures of them that nobody was enrolled from."""
    return [drawn(person, 10 + shot) for shot in range(frames)]


def timed(pictures, rate=10):
    return [Frame(picture, index / rate) for index, picture in enumerate(pictures)]


def write(folder, pictures):
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{index:03}.jpg" for index in range(len(pictures))]
    for file, picture in zip(files, pictures, strict=True):
        cv2.imwrite(str(file), picture)
    return files


def write_video(path, pictures):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 10, (640, 480))
    for picture in pictures:
        video.write(picture)
    video.release()
    return path
