"""Times one peer for `tools.benchmark`: its name, the number of people, and any file it needs.

Each line on standard input is a task: a frame, or for LBPH the number of an aligned face. Each line
out gives 1 if the peer saw a face, and then milliseconds: of CPU time and by the wall clock for the
work, and of CPU time for reading the frame.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

PHOTOS = 5  # of each person, for LBPH
Work = Callable[[], bool]  # says whether it saw a face
Peer = Callable[[str], Work]  # prepares a task, which is timed apart

# The layer lists of Q-engineering's pipeline, with each one's input size.
NATIVE = {
    "retinaface": (240, 320),
    "mobilefacenet": (112, 112),
    "liveness-1": (80, 80),
    "liveness-2": (80, 80),
}


def _gallery(people: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(people, 128)).astype(np.float32)


def dlib_peer(people: int, tuned: bool) -> Peer:
    """When it is tuned, it decodes a photo at half size and does no upsampling."""
    from tools.peers.dlib_models import load

    (detect, embed), gallery = load(), _gallery(people)

    def work(image: np.ndarray) -> bool:
        if boxes := detect(image, 0 if tuned else 1):
            np.linalg.norm(gallery - embed(image, boxes[0]), axis=1).argmin()
        return bool(boxes)

    def prepare(file: str) -> Work:
        image = cv2.imread(file, cv2.IMREAD_REDUCED_COLOR_2 if tuned else cv2.IMREAD_COLOR)
        return partial(work, cv2.cvtColor(image, cv2.COLOR_BGR2RGB))

    return prepare


def opencv_peer(people: int, models: str) -> Peer:
    """Runs YuNet and SFace on a frame of 640x480, which it decodes at half size."""
    yunet = f"{models}/face_detection_yunet_2023mar.onnx"
    detector = cv2.FaceDetectorYN.create(yunet, "", (320, 240), 0.6)
    sface = cv2.FaceRecognizerSF.create(f"{models}/face_recognition_sface_2021dec_int8bq.onnx", "")
    gallery = _gallery(people)

    def work(image: np.ndarray) -> bool:
        if (faces := detector.detect(image)[1]) is not None:
            (gallery @ sface.feature(sface.alignCrop(image, faces[0]))[0]).argmax()
        return faces is not None

    return lambda file: partial(work, cv2.imread(file, cv2.IMREAD_REDUCED_COLOR_2))


def native_peer(people: int, layers: str, *names: str) -> Peer:
    """Runs only its networks, or those named, with empty weights, which favours it."""
    import ncnn

    networks = []
    for name in names or NATIVE:
        network, pixels = ncnn.Net(), np.zeros((3, *NATIVE[name]), np.float32)
        network.opt.num_threads = 1
        network.load_param(str(Path(layers, f"{name}.param")))
        network.load_model(ncnn.DataReaderFromEmpty())
        networks.append((network, ncnn.Mat(pixels).clone()))

    def work() -> bool:
        for network, pixels in networks:
            with network.create_extractor() as extractor:
                extractor.input("data", pixels)
                for output in network.output_names():
                    if extractor.extract(output)[0]:
                        sys.exit(f"ncnn could not compute {output}")
        return True

    def prepare(file: str) -> Work:
        cv2.imread(file)
        return work

    return prepare


def lbph_peer(people: int, file: str) -> Peer:
    faces, numbers = np.load(file), np.arange(people * PHOTOS, dtype=np.int32)
    lbph = cv2.face.LBPHFaceRecognizer.create()
    lbph.train(list(faces[numbers % len(faces)]), numbers // PHOTOS)
    return lambda number: lambda: bool(lbph.predict(faces[int(number)]))


PEERS: dict[str, Callable[..., Peer]] = {
    "tuned dlib": partial(dlib_peer, tuned=True),
    "default dlib": partial(dlib_peer, tuned=False),
    "OpenCV": opencv_peer,
    "the native peer": native_peer,
    "LBPH": lbph_peer,
}


def main() -> None:
    cv2.setNumThreads(1)
    peer = PEERS[sys.argv[1]](int(sys.argv[2]), *sys.argv[3:])
    for line in sys.stdin:
        start, work = time.process_time(), peer(line.rstrip("\n"))
        cpu, wall = time.process_time(), time.perf_counter()
        found = work()
        seconds = time.process_time() - cpu, time.perf_counter() - wall, cpu - start
        print(int(found), *(1000 * each for each in seconds), flush=True)


if __name__ == "__main__":
    main()
