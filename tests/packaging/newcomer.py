"""Installs a package in a new environment, and uses it as the README says: newcomer.py PACKAGE FOLDER."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLIENT = 'cc "$0" -I"$ASCEND_HOME_PATH/include" -L"$ASCEND_HOME_PATH/lib64" "$@" && ./a.out'


def try_out(package, folder):
    def run(*command):
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

    folder.mkdir(parents=True, exist_ok=True)
    run(sys.executable, "-m", "venv", "env")
    run("env/bin/pip", "install", "--no-cache-dir", package)
    installed = {re.split("==| @", line)[0] for line in run("env/bin/pip", "freeze").splitlines()}
    assert installed == {"numpy", "opsmith", "PyYAML"}
    assert list(folder.glob("env/lib/*/site-packages/opsmith/py.typed"))

    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    promised = re.findall(r"^print\(.*\)  # (.*)", example, re.M)
    assert promised
    assert run("env/bin/python", "-c", example).splitlines() == promised
    for target in ("cpu", "aclnn:env/lib/opsmith/cann/lib64/libopapi.so"):
        summary = run("env/bin/opsmith", "run", "--op", "sqrt", "--target", target)
        assert summary.endswith(" passed, 0 failed, 0 skipped\n")
    client = [ROOT / "examples/aclnn/client.c", "-lascendcl", "-lnnopbase", "-lopapi"]
    assert run("env/bin/opsmith", "npu", "--strict", "--", "sh", "-c", CLIENT, *client) == "2\n3\n5\n"


if __name__ == "__main__":
    try_out(*(Path(each).resolve() for each in sys.argv[1:]))
    print(f"{sys.argv[1]} works in a new environment.")
