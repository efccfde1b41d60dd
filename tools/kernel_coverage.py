"""Lists the lines of Cython that no test ran, from gcov's counts. tools/check-build calls it."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

Place = tuple[str, int]
SOURCES = {path.name: path for path in Path("pyx/oarlock").rglob("*.p[xy][dx]")}
# Cython puts such a comment before the C of each statement.
MARKER = re.compile(r'\s*/\* "(?:.*/)?(.+)":(\d+)$')


def origins(c_file: Path) -> dict[int, Place]:
    """For each line of generated C that translates one of ours, which one."""
    found, place = {}, None
    for number, line in enumerate(c_file.read_text("utf-8").splitlines(), 1):
        if marker := MARKER.match(line):
            place = marker[1], int(marker[2])
        elif line.startswith("static ") or "/* function exit code */" in line:
            place = None
        elif place and place[0] in SOURCES:
            found[number] = place
    return found


def main() -> None:
    counts: Counter[Place] = Counter()
    for data in Path("build/coverage").rglob("*.gcda"):
        command = ["gcov", "--json-format", "--stdout", str(data)]
        files = json.loads(subprocess.check_output(command))["files"]
        (file,) = [file for file in files if file["file"].endswith(".c")]
        places = origins(Path(file["file"]))
        for line in file["lines"]:
            if line["line_number"] in places:
                counts[places[line["line_number"]]] += line["count"]
    lines = {name: path.read_text("utf-8").splitlines() for name, path in SOURCES.items()}
    missed = sorted(place for place, count in counts.items() if not count)
    for name, number in missed:
        print(f"{name}:{number}: {lines[name][number - 1].strip()}")
    print(f"{len(counts) - len(missed)} of {len(counts)} lines ran")


if __name__ == "__main__":
    main()
