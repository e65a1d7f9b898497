"""The tables, on SQLite or Postgres. They share a database with the queue's, so one transaction can write both."""

import sqlite3
from typing import Any

import sqlalchemy as sa
from dbos import DBOS
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine.interfaces import DBAPIConnection

from models.errors import LipspotError

FORMAT_VERSION = 1
SETUP_LOCK = 0x6C69_7073  # Any number that all processes agree on.

metadata = sa.MetaData()

version = sa.Table("lipspot_version", metadata, sa.Column("format_version", sa.Integer, primary_key=True))

# Times are seconds since 1970, by the database's clock: the machines' own may disagree.
jobs = sa.Table(
    "lipspot_jobs",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False, default="queued", index=True),
    sa.Column("progress", sa.Double, nullable=False, default=0.0),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("started_at", sa.Double),
    sa.Column("finished_at", sa.Double),
    sa.Column("clip_name", sa.Text),
    sa.Column("video_seconds", sa.Double),
    sa.Column("video_expired", sa.Boolean, nullable=False, default=False),
    sa.Column("source_job", sa.Text, index=True),
    sa.Column("options", sa.JSON, nullable=False),
    sa.Column("names", sa.JSON, nullable=False, default=dict),
    sa.Column("error", sa.JSON),
    sa.Column("tries", sa.Integer, nullable=False, default=0),
    sa.Column("attempt", sa.Text, doc="Only the attempt that is named here may write to a running job."),
    sa.Column("idempotency_key", sa.Text, unique=True),
    sa.Column("fingerprint", sa.Text, doc="Of the request that came with the key."),
    sa.Index("lipspot_jobs_expiry", "video_expired", "finished_at"),
)

stored_models = sa.Table(
    "lipspot_models",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("recipe", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("job", sa.Text),
    sa.Column("content", sa.Text, nullable=False),
)

workers = sa.Table(
    "lipspot_workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("alive_until", sa.Double, nullable=False),
)

# Folders in the storage that have no job: not yet, or no longer. Only what is listed here is ever swept away, so a
# storage that is paired with the wrong database loses nothing.
loose_folders = sa.Table(
    "lipspot_loose_folders",
    metadata,
    sa.Column("job", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("remove_at", sa.Double, nullable=False),
)

totals = sa.Table(
    "lipspot_totals",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("status", sa.Text, primary_key=True),
    sa.Column("bucket", sa.Integer, primary_key=True),
    sa.Column("jobs", sa.BigInteger, nullable=False),
    sa.Column("run_seconds", sa.Double, nullable=False),
    sa.Column("wait_seconds", sa.Double, nullable=False),
    sa.Column("video_seconds", sa.Double, nullable=False),
)


def connect(url: str | sa.URL) -> sa.Engine:
    """Open the database, and make its tables if it is new."""
    engine = _engine(url)
    DBOS.migrate(engine.url.render_as_string(hide_password=False))
    with engine.begin() as connection:
        if engine.name == "postgresql":
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(SETUP_LOCK)))
        metadata.create_all(connection)
        found = connection.scalar(sa.select(version))
        if found is None:
            connection.execute(version.insert().values(format_version=FORMAT_VERSION))
        elif found > FORMAT_VERSION:
            raise LipspotError("newer_data", "A newer lipspot wrote this database. Upgrade lipspot to open it.")
    return engine


def now(connection: sa.Connection) -> sa.ColumnElement[float]:
    if connection.dialect.name == "sqlite":
        return sa.literal_column("((julianday('now') - 2440587.5) * 86400)", sa.Double)
    return sa.literal_column("date_part('epoch', statement_timestamp())", sa.Double)


def insert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that can say what to do on a conflict."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def _engine(url: str | sa.URL) -> sa.Engine:
    try:
        address = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        address = sa.URL.create("unknown")
    # After a bare @, the rest of a password would be taken for the host, and quoted in errors.
    if address.get_backend_name() in ("postgres", "postgresql") and "@" not in (address.host or ""):
        engine = sa.create_engine(
            address.set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            hide_parameters=True,
            connect_args={"connect_timeout": 5, "tcp_user_timeout": 20_000},
        )
        sa.event.listen(engine, "connect", _prepare_postgres)
        return engine
    if address.drivername == "sqlite" and address.database:
        engine = sa.create_engine(address, hide_parameters=True, connect_args={"timeout": 30})
        sa.event.listen(engine, "connect", _prepare_sqlite)
        return engine
    raise LipspotError(
        "bad_setting",
        "LIPSPOT_DATABASE_URL must be like postgresql://user:password@host/name. Write an @ in a password as %40.",
    )


def _prepare_postgres(connection: DBAPIConnection, _record: Any) -> None:
    # A worker whose machine vanishes in mid-transaction must not keep its job's row locked.
    connection.cursor().execute("SET idle_in_transaction_session_timeout = '10s'")
    connection.commit()


def _prepare_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = "IMMEDIATE"
    connection.execute("PRAGMA journal_mode=WAL")  # Readers then never wait for a writer.
    connection.execute("PRAGMA foreign_keys=ON")
