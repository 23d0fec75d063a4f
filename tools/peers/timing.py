"""Times dlib for `tools.benchmark`, tuned: at half size, with no upsampling.

Each line on standard input names a frame; each line out is the milliseconds that it took, or
"none" if dlib saw no face.
"""

import sys
import time

import dlib
import numpy as np

from tools.peers.dlib_models import load


def main() -> None:
    detect, embed = load()
    gallery = np.random.default_rng(0).normal(size=(int(sys.argv[1]), 128))
    for line in sys.stdin:
        half = dlib.resize_image(dlib.load_rgb_image(line.rstrip("\n")), 0.5)
        start = time.perf_counter()
        if boxes := detect(half, 0):
            np.linalg.norm(gallery - embed(half, boxes[0]), axis=1).argmin()
        print((time.perf_counter() - start) * 1000 if boxes else "none", flush=True)


if __name__ == "__main__":
    main()
