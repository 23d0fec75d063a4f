"""Runs one command, and turns its outcome into an exit status."""

import logging
import os
import pkgutil
import sqlite3
import sys
from collections.abc import Callable, Sequence

from edge.cli.parser import build_parser
from edge.errors import FoveagateError, UsageError
from edge.store.database import cause


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on our small products, threads only spin
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # and so on our small pictures
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # its failures are reported in our words
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("edge").setLevel(logging.INFO)
    return exit_status(lambda: pkgutil.resolve_name(arguments.handler)(arguments))


def exit_status(command: Callable[[], int]) -> int:
    try:
        return command()
    except UsageError as error:
        return _fail(error, 2)
    except FoveagateError as error:
        return _fail(error, 1)
    except sqlite3.Error as error:
        return _fail(f"the store failed: {cause(error)}", 1)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else error, 1)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)


def _fail(why: object, status: int) -> int:
    print(f"foveagate: {why}", file=sys.stderr)
    return status
