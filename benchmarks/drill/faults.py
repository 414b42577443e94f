"""The faults. Each waits for work to be under way, strikes, and then mends what it broke."""

import signal
import time
from collections import Counter
from dataclasses import dataclass

from tests.support.processes import wait_until

_WAIT_SECONDS = 60
_BLOCKED_BY_US = """
SELECT application_name FROM pg_locks, pg_stat_get_activity(pid)
WHERE NOT granted AND %s = ANY(pg_blocking_pids(pg_locks.pid))
"""
# A transaction has an id once it has locked or changed a row.
_OPEN_WRITES = """
SELECT count(*) FROM pg_stat_activity
WHERE application_name = %s AND state = 'idle in transaction' AND backend_xid IS NOT NULL
"""


@dataclass
class Blow:
    kind: str
    replica: str | None
    began: float
    ended: float
    victims: list
    """The model's calls that the replica had open."""


class Faults:
    def __init__(self, cluster, random):
        self.blows = []
        self.counts = Counter()
        self.problems = []
        self._cluster = cluster
        self._random = random
        self.seeking = False
        """A fault is waiting for work to strike."""

    def kill(self):
        replica = self._busy_replica()
        blow = self._note("kill", replica)
        replica.end(signal.SIGKILL)
        self._cluster.replace(replica)
        blow.ended = time.time()

    def pause(self):
        """Too short for a takeover: the replica must carry on as if nothing had happened."""
        replica = self._busy_replica()
        replica.send(signal.SIGSTOP)
        blow = self._note("pause", replica)
        time.sleep(self._random.uniform(0.2, 2))
        replica.send(signal.SIGCONT)
        blow.ended = time.time()

    def freeze(self):
        replica = self._busy_replica()
        replica.send(signal.SIGSTOP)
        self._wake_when_replaced(replica, "freeze")

    def freeze_in_write(self):
        with self._cluster.connect() as database:
            replica = wait_until(
                lambda: self._stop_in_write(database), _WAIT_SECONDS, "a write to stop in"
            )
        self._wake_when_replaced(replica, "freeze in a write")

    def rolling_restart(self):
        self._busy_replica()
        for replica in self._random.sample(self._cluster.replicas, len(self._cluster.replicas)):
            if (code := replica.end(signal.SIGTERM)) != 0:
                self.problems.append(f"{replica.name} answered SIGTERM with exit code {code}")
                replica.end()
            self._cluster.replace(replica)
        self.counts["rolling restart"] += 1

    def restart_database(self):
        self._busy_replica()
        crash = self._random.random() < 0.5
        blow = self._note("database crash" if crash else "database restart", None)
        self._cluster.postgres.stop("immediate" if crash else "fast")
        time.sleep(self._random.uniform(0.5, 3))
        self._cluster.postgres.start()
        blow.ended = time.time()

    def restart_tools(self):
        self._busy_replica()
        tools = self._cluster.tools
        tools.popen.send_signal(self._random.choice([signal.SIGKILL, signal.SIGTERM]))
        tools.popen.wait()
        self._cluster.start_tools(tools.port)
        self._cluster.tools.ready()
        self.counts["tools restart"] += 1

    def _busy_replica(self):
        def writers():
            return [r for r in self._cluster.replicas if self._cluster.model.writing(r.name)]

        time.sleep(self._random.uniform(0, 1))
        self.seeking = True
        busy = wait_until(writers, _WAIT_SECONDS, "an answer to be written")
        self.seeking = False
        return self._random.choice(busy)

    def _note(self, kind, replica):
        self.counts[kind] += 1
        name = replica and replica.name
        # A replica that has just woken may still be reading answers that are no longer its own.
        stale = [call for blow in self.blows if blow.kind != "pause" for call in blow.victims]
        victims = [c for c in self._cluster.model.writing(name) if replica and c not in stale]
        self.blows.append(Blow(kind, name, time.time(), time.time(), victims))
        return self.blows[-1]

    def _stop_in_write(self, database):
        """Hold runs' rows until a replica's write waits for one, stop it, and let the write in."""
        by_name = {replica.name: replica for replica in self._cluster.replicas}
        self._busy_replica()
        with self._cluster.connect() as holder, holder.transaction():
            holder.execute("SELECT FROM runs WHERE status = 'running' FOR UPDATE SKIP LOCKED")
            time.sleep(0.3)
            waiting = database.execute(_BLOCKED_BY_US, [holder.info.backend_pid]).fetchall()
            writers = sorted(name for (name,) in waiting if self._cluster.model.writing(name))
            if not writers:
                return None
            replica = by_name[self._random.choice(writers)]
            replica.send(signal.SIGSTOP)
        time.sleep(0.2)
        [open_writes] = database.execute(_OPEN_WRITES, [replica.name]).fetchone()
        if not open_writes:
            replica.send(signal.SIGCONT)
            return None
        self.counts["write transactions frozen open"] += open_writes
        return replica

    def _wake_when_replaced(self, replica, kind):
        """It wakes believing that its runs are its own, while others execute or have ended them."""
        blow = self._note(kind, replica)
        with self._cluster.connect() as database:
            holders = "SELECT DISTINCT worker_id FROM procrastinate_jobs WHERE status = 'doing'"
            stalest = f"""
                SELECT max(extract(epoch FROM now() - last_heartbeat)) FROM procrastinate_workers
                WHERE id IN ({holders})
            """

            def replaced():
                [silence] = database.execute(stalest).fetchone()
                frozen_for = time.time() - blow.began
                return frozen_for > 2 and (silence or 0) < frozen_for - 0.5

            wait_until(replaced, _WAIT_SECONDS, f"the runs of {replica.name} to be taken over")
        time.sleep(self._random.uniform(0, 1))
        replica.send(signal.SIGCONT)
        blow.ended = time.time()
