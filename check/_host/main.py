"""The arguments are those of check/python/host.c, or of `opsmith gen`."""

import sys


def main() -> None:
    command, *arguments = sys.argv[1:]
    del sys.argv[1:]  # a plug-in may parse them
    if command == "serve":
        from .forking import serve

        socket, reference, target, second, device, *plugins = arguments
        serve(int(socket), {"reference": reference, "target": target, "second": second}, int(device), plugins)
    else:
        from .generating import generate

        generate(arguments)
