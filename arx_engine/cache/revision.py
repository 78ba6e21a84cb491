"""Naming each state of the index, so that a reader can tell whether, and where, it has changed."""

from __future__ import annotations

import os
from sqlite3 import Connection
from typing import NamedTuple


class Revision(NamedTuple):
    build: str
    """Differs for each index that was built from nothing."""
    serial: int
    salt: str
    """Tells two states apart even if an older copy of the index is put back and reaches the same serial."""

    def __str__(self) -> str:
        return f"{self.build}.{self.serial}.{self.salt}"

    @classmethod
    def parse(cls, token: str) -> Revision:
        build, serial, salt = token.split(".")
        return cls(build, int(serial), salt)

    @classmethod
    def after(cls, token: str | None) -> Revision:
        before = cls.parse(token) if token else cls(os.urandom(6).hex(), 0, "")
        return cls(before.build, before.serial + 1, os.urandom(6).hex())


def changed_since(db: Connection, now: str, then: str) -> list[str]:
    if not then.startswith(f"{Revision.parse(now).build}."):
        return []
    sql = "SELECT id FROM entries WHERE changed > ? ORDER BY moment, id"
    return [id for (id,) in db.execute(sql, (Revision.parse(then).serial,))]
