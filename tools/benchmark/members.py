"""Times `foveagate import` of a members' list: `python -m tools.benchmark.members PORTRAITS`."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS, WITH_PHOTOS = 10_000, 120


def write_list(path: Path, rows: int, year: int = 2030) -> Path:
    lines = (
        f"Member {n},{n},Group {n % 7},{7_000_000 + n},,,{n % 28 + 1}.{n % 12 + 1}.{year},yes\n"
        for n in range(1, rows + 1)
    )
    path.write_text("name,id,group,card,hours,from,until,consent\n" + "".join(lines))
    return path


def foveagate(state: Path, *command: object) -> tuple[float, str]:
    start = time.perf_counter()
    line = [sys.executable, "-m", "edge", "--state", *map(str, [state, *command])]
    done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if not done.stdout:
        sys.exit(done.stderr)
    return time.perf_counter() - start, done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("portraits", type=Path, help="a folder with a sub-folder for each person")
    parser.add_argument("--networks", type=Path, help="the makers' files")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for label, year in ("new", 2030), ("the same again", 2030), ("every row changed", 2031):
            seconds, _ = foveagate(folder / "a", "import", write_list(folder / "a.csv", ROWS, year))
            print(f"{ROWS:,} rows, {label}: {seconds:.1f} s")
        for command in ["people", "--csv"], ["people"], ["report"]:
            print(f"{' '.join(command)}: {foveagate(folder / 'a', *command)[0]:.1f} s")
        ids = [f"id:{number}" for number in range(1, 1001)]
        print(f"suspend 1,000 people: {foveagate(folder / 'a', 'suspend', *ids)[0]:.1f} s")
        foveagate(folder / "c", "import", folder / "a.csv")
        print(f"undo {ROWS:,} new rows: {foveagate(folder / 'c', 'undo', 1)[0]:.1f} s")

        (badges := folder / "badges").mkdir()
        for number, person in enumerate(sorted(arguments.portraits.glob("*/"))[:WITH_PHOTOS], 1):
            shutil.copy(min(person.iterdir()), badges / f"{number}.jpg")
        if arguments.networks:
            foveagate(folder / "b", "models", "install", "--from", arguments.networks)
        members = write_list(folder / "b.csv", WITH_PHOTOS)
        seconds, said = foveagate(folder / "b", "import", members, "--photos", badges)
        print(f"{WITH_PHOTOS} rows, {said.count('gets a face')} with a face: {seconds:.1f} s")


if __name__ == "__main__":
    main()
