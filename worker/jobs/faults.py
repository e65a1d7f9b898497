"""Turn any exception into a code and a sentence that are safe to show: no path, no address, no secret."""

import errno

import obstore.exceptions
import sqlalchemy as sa

from models.errors import LipspotError

DATABASE_ERRORS = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError)
STORAGE_ERRORS = (obstore.exceptions.BaseError,)
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NO_ROOM_PHRASES = ("No space left on device", "disk is full")  # The libraries give no error number.


def explain(error: BaseException) -> LipspotError:
    if isinstance(error, LipspotError):
        return error
    if is_disk_full(error):
        return LipspotError("disk_full", "The server's disk is full. Delete some jobs or make room, then try again.")
    if isinstance(error, DATABASE_ERRORS):
        return LipspotError("database_unavailable", "The database can't be reached or written to. Try again shortly.")
    if isinstance(error, STORAGE_ERRORS):
        return LipspotError(
            "storage_unavailable", "The file storage can't be reached or written to. Try again shortly."
        )
    return LipspotError("internal_error", "lipspot hit a fault of its own. The server's log has the details.")


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in NO_ROOM
    return isinstance(error, DATABASE_ERRORS + STORAGE_ERRORS) and any(words in str(error) for words in NO_ROOM_PHRASES)
