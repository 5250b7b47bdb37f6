"""Who may send and who may read. Tokens are random, so a plain SHA-256 is all that is kept of them."""

import difflib
import secrets
import time
from typing import Literal, NamedTuple, NoReturn

import sqlalchemy as sa

from forepeak import InputError
from forepeak.uplink.protocol import digest
from forepeak_shore.store.database import Database
from forepeak_shore.store.schema import sessions, ships, tokens

Role = Literal["ship", "reader"]

SESSION_S = 7 * 86_400
LONGEST_NAME = 100


class Holder(NamedTuple):
    role: Role
    name: str
    digest: str


def issue(database: Database, role: Role, name: str) -> str:
    """The first token of a ship or a reader. A ship whose token was revoked gets its records back."""
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and name == name.strip()):
        raise InputError(f"a name has 1 to {LONGEST_NAME} printable characters, and no space at either end")
    with database.write() as connection:
        if taken := _role_of(connection, name):
            raise InputError(f"the {taken} {name} has a token already: `forepeak shore rotate` gives a new one")
        if role == "ship":
            connection.execute(database.upsert(ships).values(name=name).on_conflict_do_nothing())
        return _new_token(connection, role, name)


def rotate(database: Database, name: str) -> str:
    """The old token works until the new one is first used, since it may take weeks to get that aboard."""
    with database.write() as connection:
        return _new_token(connection, _role_of(connection, name) or _refuse_unknown(connection, name), name)


def revoke(database: Database, name: str) -> None:
    with database.write() as connection:
        if not connection.execute(tokens.delete().where(tokens.c.name == name)).rowcount:
            _refuse_unknown(connection, name)


def holder_of_token(database: Database, token: str) -> Holder | None:
    """Asks the database every time, so that a revocation holds at once on every receiver."""
    with database.read() as connection:
        row = connection.execute(tokens.select().where(tokens.c.digest == digest(token.encode()))).first()
    if row is None:
        return None
    if row.first_used_at is None:
        with database.write() as connection:
            connection.execute(tokens.update().where(tokens.c.digest == row.digest).values(first_used_at=time.time()))
            connection.execute(tokens.delete().where(tokens.c.name == row.name, tokens.c.issued_at < row.issued_at))
    return Holder(row.role, row.name, row.digest)


def open_session(database: Database, reader: Holder) -> str:
    """A secret for a browser to keep in place of the token. It ends with the token."""
    secret, now = secrets.token_urlsafe(32), time.time()
    with database.write() as connection:
        connection.execute(sessions.delete().where(sessions.c.expires_at < now))
        session = {"digest": digest(secret.encode()), "token": reader.digest, "expires_at": now + SESSION_S}
        connection.execute(sessions.insert(), session)
    return secret


def holder_of_session(database: Database, secret: str) -> Holder | None:
    query = sa.select(tokens.c.role, tokens.c.name, tokens.c.digest).join_from(sessions, tokens)
    query = query.where(sessions.c.digest == digest(secret.encode()), sessions.c.expires_at > time.time())
    with database.read() as connection:
        row = connection.execute(query).first()
    return Holder(*row) if row else None


def close_session(database: Database, secret: str) -> None:
    with database.write() as connection:
        connection.execute(sessions.delete().where(sessions.c.digest == digest(secret.encode())))


def all_tokens(database: Database) -> list[sa.Row[str, Role, float, float | None]]:
    query = sa.select(tokens.c.name, tokens.c.role, tokens.c.issued_at, tokens.c.first_used_at)
    with database.read() as connection:
        return list(connection.execute(query.order_by(tokens.c.role, tokens.c.name, tokens.c.issued_at)))


def _new_token(connection: sa.Connection, role: Role, name: str) -> str:
    token = f"fp_{role}_{secrets.token_urlsafe(32)}"
    connection.execute(
        tokens.insert().values(digest=digest(token.encode()), role=role, name=name, issued_at=time.time())
    )
    return token


def _role_of(connection: sa.Connection, name: str) -> Role | None:
    role: Role | None = connection.scalar(sa.select(tokens.c.role).where(tokens.c.name == name).limit(1))
    return role


def _refuse_unknown(connection: sa.Connection, name: str) -> NoReturn:
    names = {known.lower(): known for known in connection.scalars(sa.select(tokens.c.name))}
    nearest = difflib.get_close_matches(name.lower(), names, n=1)
    raise InputError(f"{name} has no token" + (f": the nearest name is {names[nearest[0]]}" if nearest else ""))
