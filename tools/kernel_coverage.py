"""Lists the lines of Cython that no test ran, from gcov's counts. tools/check-build calls it."""

import json
import subprocess
from collections import Counter
from pathlib import Path

SOURCES = {path.name: path for path in Path("pyx/oarlock").glob("*.p[xy][dx]")}


def main() -> None:
    counts: Counter[tuple[str, int]] = Counter()
    for data in Path("build/coverage").rglob("*.gcda"):
        command = ["gcov", "--json-format", "--stdout", str(data)]
        for file in json.loads(subprocess.check_output(command))["files"]:
            name = Path(file["file"]).name
            for line in file["lines"] if name in SOURCES else []:
                counts[name, line["line_number"]] += line["count"]
    lines = {name: path.read_text("utf-8").splitlines() for name, path in SOURCES.items()}
    missed = sorted(place for place, count in counts.items() if not count)
    for name, number in missed:
        print(f"{name}:{number}: {lines[name][number - 1].strip()}")
    print(f"{len(counts) - len(missed)} of {len(counts)} lines ran")


if __name__ == "__main__":
    main()
