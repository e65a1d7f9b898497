"""Which workers are alive."""

import sqlalchemy as sa

from worker.jobs.database import insert, loose_folders, now, workers


class Roster:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def beat(self, worker_id: str, *, timeout_seconds: float) -> None:
        """Vouch for a worker for the next `timeout_seconds`."""
        with self._engine.begin() as connection:
            until = {"alive_until": now(connection) + timeout_seconds}
            entry = insert(connection, workers).values(id=worker_id, **until)
            connection.execute(entry.on_conflict_do_update(index_elements=["id"], set_=until))

    def alive(self) -> set[str]:
        with self._engine.connect() as connection:
            return set(connection.scalars(sa.select(workers.c.id).where(workers.c.alive_until > now(connection))))

    def strike_off(self, process_ids: list[str]) -> None:
        """Note that these processes have ended, so that nobody waits for their jobs or half-stored files."""
        with self._engine.begin() as connection:
            gone = workers.c.id.in_(process_ids) | (workers.c.alive_until < now(connection))
            connection.execute(workers.delete().where(gone))
            connection.execute(loose_folders.update().where(loose_folders.c.owner.in_(process_ids)).values(remove_at=0))
