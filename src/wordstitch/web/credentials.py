"""The access token of one server, and the session cookies that it issues in exchange."""

import hmac
import os
import re
import secrets
import socket
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from platformdirs import user_state_path

from wordstitch.errors import warn
from wordstitch.store.private_files import create_private_directory, open_private_file

TOKEN_VARIABLE = "WORDSTITCH_TOKEN"
COOKIE_NAME = re.compile("wordstitch-[0-9a-f]{8}")
_KEY_BYTES = 32

type SocketAddress = tuple[str, int]


@dataclass(frozen=True)
class Credentials:
    """The secrets of one server.

    Browsers send a cookie to every port of its host, so other local servers can read it. A cookie
    is therefore an HMAC that reveals no secret, and is valid only for one port, one served path
    and, on Linux, one operating-system user.

    Attributes:
        token: The value of `?token=`.
        cookie_key: The HMAC key. It is the same after a restart, so bookmarks keep working.
    """

    token: str = field(repr=False)
    cookie_key: bytes = field(repr=False)

    @classmethod
    def from_environment(cls, served_path: Path) -> Self:
        """Take the token from `WORDSTITCH_TOKEN`, or else generate one for this run."""
        configured_token = os.environ.get(TOKEN_VARIABLE, "")
        scope = os.fsencode(f"{served_path}\0{configured_token}")
        cookie_key = hmac.digest(_load_user_key(), scope, "sha256")
        return cls(configured_token or secrets.token_urlsafe(24), cookie_key)

    def create_cookie(self, client: SocketAddress, server: SocketAddress) -> tuple[str, str]:
        """Return the name and the value of the session cookie for this connection."""
        port, user_id = server[1], find_client_user_id(client, server)
        name = "wordstitch-" + self._sign(f"name {port}")[:8]
        return name, self._sign(f"value {port} {user_id}")

    def _sign(self, message: str) -> str:
        return hmac.digest(self.cookie_key, message.encode(), "sha256").hex()[:32]


def matches_secret(candidate: str, secret: str) -> bool:
    """Compare in constant time. `candidate` can be any text."""
    return hmac.compare_digest(*(text.encode(errors="replace") for text in (candidate, secret)))


def find_client_user_id(client: SocketAddress, server: SocketAddress) -> int | None:
    """Return the UID that owns the client's end of a local connection; None except on Linux."""
    endpoints = [
        f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{port:04X}"
        for host, port in (client, server)
    ]
    with suppress(OSError), Path("/proc/net/tcp").open(encoding="ascii") as table:
        for columns in map(str.split, table):
            # A closed socket has inode 0, and is listed under UID 0 whoever opened it.
            if columns[1:3] == endpoints and columns[9] != "0":
                return int(columns[7])
    return None


def _load_user_key() -> bytes:
    """Read this user's random key, creating it on first use."""
    path, new_key = user_state_path("wordstitch") / "cookie-key", secrets.token_bytes(_KEY_BYTES)
    try:
        create_private_directory(path.parent)
        with open_private_file(path, "a+b") as file:
            # Concurrent first runs each append a key, and all read the first.
            if file.tell() < _KEY_BYTES:
                file.write(new_key)
            file.seek(0)
            return file.read(_KEY_BYTES)
    except OSError as error:
        warn(f"Cannot write {path}: {error.strerror}. Bookmarks work until this server stops.")
        return new_key
