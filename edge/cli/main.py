"""Runs one command."""

import logging
import os
import pkgutil
from collections.abc import Sequence

from edge.cli.parser import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on our small products, threads only spin
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # and so on our small pictures
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # its failures are reported in our words
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("edge").setLevel(logging.INFO)
    from edge.terminal import exit_status  # late, so that --help is quick

    return exit_status(lambda: pkgutil.resolve_name(arguments.handler)(arguments))
