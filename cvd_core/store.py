"""One owner's comparisons in SQLite: plans, curves and scores, never a patient's row.

The process that runs a comparison holds a lock file for it. The system frees that lock when the process
dies, so a comparison that is marked as running and has a free lock was interrupted.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from cvd_core.errors import CvdError, InputError
from cvd_core.lab.plan import Plan
from cvd_core.lab.results import INTERRUPTED, RUNNING, CohortSummary, Comparison, Curve, Findings, Run
from cvd_core.paths import LOCAL_OWNER, owner_folder

VERSION = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS comparisons (
    number INTEGER PRIMARY KEY AUTOINCREMENT, started TEXT NOT NULL, plan TEXT NOT NULL, cohort TEXT NOT NULL,
    status TEXT NOT NULL, problem TEXT NOT NULL DEFAULT ''
);
CREATE TABLE IF NOT EXISTS runs (
    comparison INTEGER NOT NULL REFERENCES comparisons, method TEXT NOT NULL, seed INTEGER NOT NULL,
    curve TEXT NOT NULL, findings TEXT NOT NULL, problem TEXT NOT NULL, PRIMARY KEY (comparison, method, seed)
);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_BUSY_SECONDS = 30
_held: dict[Path, BaseFileLock] = {}


class NotRunning(CvdError):
    """A run came in for a comparison that has been cancelled or deleted."""


class RunStore:
    """Every call is one transaction on a connection of its own, so threads and workers may share a store."""

    def __init__(self, owner: str = LOCAL_OWNER) -> None:
        self.path = owner_folder(owner).absolute() / "runs.sqlite"

    def begin(self, plan: Plan, cohort: CohortSummary | None) -> int:
        """Add a running comparison, which this process answers for until `release`."""
        started = datetime.now(UTC).isoformat(timespec="seconds")
        with self._transaction() as database:
            number = database.execute(
                "INSERT INTO comparisons (started, plan, cohort, status) VALUES (?, ?, ?, ?)",
                (started, _as_json(plan), _as_json(cohort), RUNNING),
            ).lastrowid
            assert number is not None
            lock = self._lock(number)
            lock.acquire()
            _held[Path(lock.lock_file)] = lock
        return number

    def release(self, number: int) -> None:
        path = Path(self._lock(number).lock_file)
        _held.pop(path).release()
        path.unlink(missing_ok=True)

    def save_run(self, number: int, run: Run) -> None:
        values = (run.method, run.seed, json.dumps(run.curve._asdict()), _as_json(run.findings), run.problem)
        with self._transaction() as database:
            saved = database.execute(
                "INSERT OR REPLACE INTO runs SELECT number, ?, ?, ?, ?, ? FROM comparisons "
                "WHERE number = ? AND status = ?",
                (*values, number, RUNNING),
            ).rowcount
        if not saved:
            raise NotRunning(f"Comparison {number} is no longer running.")

    def end(self, number: int, status: str, problem: str = "") -> None:
        """Only a running comparison can end, so the first word on it stands."""
        with self._transaction() as database:
            database.execute(
                "UPDATE comparisons SET status = ?, problem = ? WHERE number = ? AND status = ?",
                (status, problem, number, RUNNING),
            )

    def delete(self, number: int) -> None:
        with self._transaction() as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("DELETE FROM runs WHERE comparison = ?", (number,))
            database.execute("DELETE FROM comparisons WHERE number = ?", (number,))

    def comparisons(self) -> list[Comparison]:
        """All of them, newest first, without their runs."""
        if not self.path.exists():
            return []
        self._mark_interrupted()
        with self._transaction() as database:
            rows = database.execute("SELECT * FROM comparisons ORDER BY number DESC").fetchall()
        return [_comparison(*row) for row in rows]

    def find(self, number: int) -> Comparison | None:
        """One comparison with its runs."""
        found = next((each for each in self.comparisons() if each.number == number), None)
        if found is None:
            return None
        with self._transaction() as database:
            rows = database.execute(
                "SELECT * FROM runs WHERE comparison = ? ORDER BY seed, method", (number,)
            ).fetchall()
        return replace(found, runs=tuple(_run(*row[1:]) for row in rows))

    def load(self, number: int) -> Comparison:
        if (found := self.find(number)) is None:
            raise InputError(f"There is no stored comparison {number}. It may have been deleted.")
        return found

    def _mark_interrupted(self) -> None:
        with self._transaction() as database:
            running = database.execute(
                "SELECT number FROM comparisons WHERE status = ?", (RUNNING,)
            ).fetchall()
        for (number,) in running:
            lock = self._lock(number)
            try:
                with lock.acquire(blocking=False):
                    self.end(number, INTERRUPTED)
            except Timeout:
                continue
            Path(lock.lock_file).unlink(missing_ok=True)

    def _lock(self, number: int) -> BaseFileLock:
        return FileLock(self.path.with_name(f"run-{number}.lock"), thread_local=False)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=_BUSY_SECONDS)) as database, database:
                self._prepare(database)
                yield database
        except (sqlite3.DatabaseError, OSError) as error:
            raise CvdError(
                f"The run store {self.path} cannot be used: {error}. Move it aside, or point CVD_HOME "
                "at a folder that can be written."
            ) from error

    def _prepare(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise InputError(
                f"The run store {self.path} has format {version}, and this release reads up to {VERSION}. "
                "Upgrade to open it."
            )
        if version == 0:
            database.executescript(_SCHEMA)


def _as_json(value: Plan | CohortSummary | Findings | None) -> str:
    return json.dumps(None if value is None else asdict(value), default=int)


def _comparison(number: int, started: str, plan: str, cohort: str, status: str, problem: str) -> Comparison:
    planned, summary = json.loads(plan), json.loads(cohort)
    planned["methods"] = tuple(planned["methods"])
    return Comparison(number, started, Plan(**planned), summary and CohortSummary(**summary), status, problem)


def _run(method: str, seed: int, curve: str, findings: str, problem: str) -> Run:
    found = json.loads(findings)
    return Run(method, seed, Curve(**json.loads(curve)), found and Findings(**found), problem)
