"""Copies folders of frames through H.264, so that `tools.evaluate` can see what a camera sends."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import av
import cv2

from edge.arrays import Picture
from edge.errors import UsageError
from edge.terminal import exit_status, progress, say
from edge.vision.photos import files_under, read_photo

RATE = 15  # frames a second
DOORBELL_SIZE, DOORBELL_MEGABITS = (2560, 1920), 4.0


def encode(pictures: Iterable[Picture], bits_a_second: int) -> list[bytes]:
    """Gives a packet for each picture, with a camera's capped rate and a key frame every 2 s."""
    encoder, packets = av.CodecContext.create("libx264", "w"), []
    for number, picture in enumerate(pictures):
        if not number:
            encoder.height, encoder.width = picture.shape[:2]
            encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, RATE)
            encoder.framerate, encoder.gop_size = Fraction(RATE), 2 * RATE
            encoder.bit_rate, encoder.thread_count = bits_a_second, 1
            limits = dict.fromkeys(["maxrate", "bufsize"], str(bits_a_second))
            encoder.options = {"preset": "veryfast", "tune": "zerolatency", **limits}
        frame = av.VideoFrame.from_ndarray(picture, "bgr24")
        frame.pts = number
        packets += [bytes(packet) for packet in encoder.encode(frame)]
    return packets


def decode(packets: Iterable[bytes]) -> Iterator[av.VideoFrame]:
    decoder = av.CodecContext.create("h264", "r")
    for packet in packets:
        yield from decoder.decode(av.Packet(packet))


def compress(arguments: Namespace) -> int:
    if arguments.copy.exists():
        raise UsageError(f"{arguments.copy} exists already")
    per_pixel = arguments.megabits * 1e6 / DOORBELL_SIZE[0] / DOORBELL_SIZE[1]
    files = files_under(arguments.folder)
    clips = [list(clip) for _, clip in groupby(files, key=lambda file: file.parent)]
    bits = pixels = 0
    for clip in progress(clips, "clips"):
        pictures = [read_photo(file) for file in clip]
        height, width = pictures[0].shape[:2]
        # A mirrored run goes first, so that the clip does not begin with the encoder's full buffer.
        lead = [cv2.flip(picture, 1) for picture in pictures]
        packets = encode(lead + pictures, round(per_pixel * height * width))
        for file, frame in zip(clip, list(decode(packets))[len(lead) :], strict=True):
            copy = arguments.copy / file.relative_to(arguments.folder).with_suffix(".png")
            copy.parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(copy), frame.to_ndarray(format="bgr24"))
        bits += 8 * sum(map(len, packets[len(lead) :]))
        pixels += len(clip) * height * width
    say(f"{len(clips)} clips, at {bits / max(pixels, 1):.3f} bits for each pixel of a frame")
    return 0


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.h264", description=__doc__)
    parser.add_argument("folder", type=Path, help="each folder under it is one clip")
    parser.add_argument("copy", type=Path)
    parser.add_argument(
        "--megabits",
        type=float,
        default=DOORBELL_MEGABITS,
        help="a second, of a stream of 2560x1920; a clip gets its share by its area",
    )
    arguments = parser.parse_args(argv)
    return exit_status(lambda: compress(arguments))


if __name__ == "__main__":
    sys.exit(main())
