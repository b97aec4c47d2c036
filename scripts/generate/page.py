"""The operators' reference page. An operator's family is the folder of its file."""

import subprocess
from pathlib import Path

from scripts.generate.declarations import ROOT

FAMILIES = {
    "select": "Selecting",
    "order": "Sorting, searching and scattering",
    "layout": "Views and copies",
    "pointwise": "Element by element",
    "reduce": "Reductions",
}
OPENING = """<!-- Written by `make generate`, from the declarations in src/ops/. Do not edit. -->

# Operators

Each is `opsmith.NAME` in [Python](python.md) and `osm_NAME` in [C](c-api.md), and keeps the
[rules for every call](c-api.md#rules-for-every-call). In a signature, `[name]` is a list of tensors, and
`=none` marks what may be left out. The command shows the same entries:

```sh
opsmith ops topk
```

    topk(self, k, dim=-1, largest=true) -> values, indices

| Family | Operators |
|---|---|
"""


def files(command: Path) -> dict[Path, str]:
    printed = subprocess.check_output([command, "ops", "--markdown"], text=True)
    entries = {entry.split()[0]: entry for entry in printed.split("\n### ")[1:]}
    index, sections = "", ""
    for folder, title in FAMILIES.items():
        names = [name for name in entries if (ROOT / "src/ops" / folder / f"{name}.c").exists()]
        index += f"| {title} | {', '.join(f'[{name}](#{name})' for name in names)} |\n"
        sections += f"\n## {title}\n" + "".join(f"\n### {entries.pop(name)}" for name in names)
    if entries:
        raise ValueError(f"no family's folder has a file for {', '.join(entries)}")
    return {ROOT / "docs/operators.md": OPENING + index + sections}
