"""Writes every file that only restates the operators' declarations."""

import argparse
import subprocess
import sys
from pathlib import Path

from scripts.generate import c_api, page, python_api
from scripts.generate.declarations import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.generate", description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with libopsmith.so and the command")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is stale")
    options = parser.parse_args()
    library = options.build / "libopsmith.so"
    files = c_api.files(library) | python_api.files(library) | page.files(options.build / "opsmith")
    for path, text in files.items():
        is_c, stored = path.suffix in (".c", ".h"), path.read_text()
        # A fresh file keeps its date, and causes no rebuild. C's spacing is left to `make lint`.
        if "".join(stored.split()) == "".join(text.split()) if is_c else stored == text:
            continue
        if options.check:
            sys.exit(f"{path.relative_to(ROOT)} is stale; run `make generate`")
        path.write_text(text)
        if is_c:
            subprocess.run(["clang-format", "-i", path], check=True)
        print(f"Wrote {path.relative_to(ROOT)}")


main()
