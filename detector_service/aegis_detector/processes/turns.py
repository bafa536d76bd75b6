"""Which process a call runs in."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Turns:
    """A lone comment stays in the serving process, where it has two cores and no journey.

    That process is also the spare, because long comments may hold every worker for seconds.
    """

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._free = {True: workers, False: 1}
        self._changed = threading.Condition()

    @contextmanager
    def taken(self, *, is_one_comment: bool) -> Iterator[bool]:
        """Waits for the first process that comes free, and says whether that is a worker."""
        with self._changed:
            self._changed.wait_for(lambda: any(self._free.values()))
            is_lone = is_one_comment and sum(self._free.values()) > self._workers
            in_a_worker = self._free[True] > 0 and not is_lone
            self._free[in_a_worker] -= 1
        try:
            yield in_a_worker
        finally:
            with self._changed:
                self._free[in_a_worker] += 1
                self._changed.notify()
