"""Imports PyTorch once, and forks a server for each socket that it is sent.

The user's files are loaded after the fork: a process that has threads or a device cannot be forked.
"""

import gc
import os
import select
import signal
import socket
import sys
from typing import NoReturn

from .loading import explained
from .replies import Reply, send


def _start(link: socket.socket, others: list[socket.socket], side: str, *setting: object) -> int:
    pid = os.fork()
    if pid == 0:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for each in others:
            each.close()
        _serve(link, side, *setting)
    return pid


def _serve(link: socket.socket, side: str, *setting: object) -> NoReturn:
    try:
        from .serving import serve
        from .sides import Side

        Side.may_lack_device = side == "second"
        os.register_at_fork(after_in_child=link.close)  # a child of the user's code must never answer
        serve(link, side != "reference", *setting)  # type: ignore[arg-type]
    finally:
        os._exit(0)


def _describe(status: int) -> str:
    code = os.waitstatus_to_exitcode(status)
    if code >= 0:
        return f"it ended the process, with exit status {code}"
    return f"the process died of signal {-code} ({signal.strsignal(-code)})"


def serve(control_number: int, names: dict[str, str], device: int, plugins: list[str]) -> None:
    control = socket.socket(fileno=control_number)
    control.set_inheritable(False)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    # The sides take turns, and the threads of one that waits would spin on the cores that the next needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    try:
        from . import serving  # noqa: F401

        obstacle = None
        gc.freeze()  # or each server's collector would walk, and so copy, all of PyTorch's objects
    except Exception as error:
        obstacle = (
            f"{sys.executable} cannot import PyTorch: {explained(error)}; install it, or set OPSMITH_PYTHON"
        )
    alarm, bell = socket.socketpair()
    bell.setblocking(False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(bell.fileno())
    links: dict[int, socket.socket] = {}
    while True:
        watch = select.poll()
        watch.register(control, select.POLLIN)
        watch.register(alarm, select.POLLIN)
        for link in links.values():
            watch.register(link, 0)  # only for its hanging up
        ready = dict(watch.poll())
        for pid, link in list(links.items()):
            if link.fileno() in ready:  # its worker has gone, and it may hang
                os.kill(pid, signal.SIGKILL)
            ended, status = os.waitpid(pid, 0 if link.fileno() in ready else os.WNOHANG)
            if ended:
                is_killed = os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGKILL
                note = ", perhaps for lack of memory" * is_killed
                send(link, Reply.DIED, _describe(status) + note, number=status)
                links.pop(pid).close()
        if alarm.fileno() in ready:
            alarm.recv(4096)
        if control.fileno() in ready:
            side, files, _, _ = socket.recv_fds(control, 64, 1, socket.MSG_CMSG_CLOEXEC)
            if not side:  # the command has gone, and this process leads a group
                os.killpg(0, signal.SIGKILL)
            link = socket.socket(fileno=files[0])
            if obstacle:
                send(link, Reply.CANNOT, obstacle)
                link.close()
                continue
            name = names[side.decode()]
            others = [control, alarm, bell, *links.values()]
            links[_start(link, others, side.decode(), name, device, plugins)] = link
