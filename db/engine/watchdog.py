"""Giving up on a frozen server. Its system still answers the network, so no TCP timeout would notice."""

import math
import time
from collections.abc import Generator
from contextlib import suppress
from datetime import timedelta
from typing import Any, Self

import psycopg

SILENCE = 4  # seconds without a word, after which the server is asked whether it is still at work
LONGEST = 600  # seconds; a process that is stopped in the middle of a query looks busy for ever
_IDLE = "SELECT 1 FROM pg_stat_activity WHERE pid = %s AND state ^@ 'idle' AND now() - state_change > %s"


class WatchedConnection(psycopg.Connection[Any]):
    """A slow query is waited for, as long as a second connection finds the server working on it."""

    _options: dict[str, Any] | None = None  # None on that second connection, which is given no such grace

    @classmethod
    def open(cls, options: dict[str, Any]) -> Self:
        connection = cls.connect(**options)
        connection._options = options
        return connection

    def wait(self, gen: Any, *args: Any, **kwargs: Any) -> Any:
        """The driver waits here for every reply."""
        return super().wait(self._watched(gen), *args, **kwargs)

    def _watched(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        heard = asked = time.monotonic()
        stalled = False
        try:
            wanted = next(steps)
            while True:
                # This is sent ten times a second, and is 0 if nothing has come.
                if ready := (yield wanted):
                    heard = asked = time.monotonic()
                    stalled = False
                elif stalled:  # and no reply came while we asked
                    self.close()
                    raise psycopg.OperationalError("the server has stopped answering")
                elif time.monotonic() - asked > SILENCE:
                    stalled = time.monotonic() - heard > LONGEST or not self._at_work()
                    asked = time.monotonic()
                wanted = steps.send(ready)
        except StopIteration as end:
            return end.value

    def _at_work(self) -> bool:
        if self._options is None:
            return False
        options: dict[str, Any] = self._options | {"connect_timeout": math.ceil(SILENCE), "autocommit": True}
        try:
            other = WatchedConnection.connect(**options)
        except psycopg.OperationalError as error:
            return not isinstance(error, psycopg.errors.ConnectionTimeout)  # a refusal is a sign of life
        with other, suppress(psycopg.OperationalError):
            return not other.execute(
                _IDLE, [self.info.backend_pid, timedelta(seconds=SILENCE / 2)]
            ).fetchone()
        return False
