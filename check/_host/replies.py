"""The short messages to check/python/server.c."""

import contextlib
import enum
import socket


class Reply(enum.IntEnum):
    """chk_reply"""

    ANSWERED = 0
    RAISED = 1
    BROKE = 2
    OVERRAN = 3
    CANNOT = 4
    LACKS_ROOM = 5
    DIED = 6
    DECLINED = 7


def send(link: socket.socket, reply: Reply, message: str = "", seconds: float = 0, number: int = 0) -> None:
    text = f"{reply.value} {seconds:.9f} {number} {' '.join(message.split())}"
    with contextlib.suppress(ConnectionError):  # the worker ran out of time
        link.send(text.encode(errors="backslashreplace")[:4000])
