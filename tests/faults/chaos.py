"""What goes wrong with the product's own processes and stores."""

import random
import sqlite3
import time
from collections import Counter
from contextlib import closing

from celery import Celery

from tests.faults.people import PATIENCE
from tests.faults.provider import SUMMARY_SECONDS

OUTAGE_SECONDS = 3
#: A kill as the database comes back would lose what could not be saved while it was away.
REST_SECONDS = 1.5
#: Longer than a living process leaves a reply's lease as it is.
RENEWAL_SECONDS = 2
_TIDIES = "SELECT id, attempts FROM jobs_job WHERE status = 'running' AND function LIKE '%.tidy'"
_LEASES = "SELECT id, lease_until FROM transcript_message WHERE status = 'writing'"


class Chaos:
    """One fault at a time, each at its moment. One whose moment never comes is not counted."""

    def __init__(self, site, provider, witness, seed):
        self.site, self.provider, self.witness = site, provider, witness
        self.chance = random.Random(seed)
        self.dealt = Counter()
        #: For each tidy that a kill interrupted, the seconds until it ran again.
        self.resumed_after = []
        #: The ids of the replies whose process was killed as it wrote them.
        self.orphans = set()

    def run(self, turns, rounds):
        kinds = [self.kill_web_mid_reply, self.kill_mid_tidy, self.take_database, self.lapse_leases]
        if self.site.redis:
            kinds += [self.restart_redis, self.flush_redis, self.deliver_again]
        plan = [kind for _ in range(rounds) for kind in self.chance.sample(kinds, len(kinds))]
        for at, fault in enumerate(plan, 1):
            due = turns * 0.9 * at / len(plan)
            if self._when(lambda due=due: len(self.witness.acknowledged) >= due) and fault():
                self.dealt[fault.__name__.replace("_", " ")] += 1
                time.sleep(REST_SECONDS)

    def _when(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()) and time.monotonic() < deadline:
            time.sleep(0.05)
        return value

    def kill_web_mid_reply(self):
        """Again if it misses: words on a page may be a reply's last, or another process's."""

        def kill():
            writing = time.monotonic() - self.witness.last_word_at < 0.1
            return writing and self._kill(self.chance.choice(self.site.webs))

        return self._when(kill)

    def kill_mid_tidy(self):
        def tidying():
            asked = time.monotonic() - self.provider.last_summary_at < SUMMARY_SECONDS / 2
            return asked and self.site.rows(_TIDIES)

        if moment := self._when(tidying):
            self._kill((self.site.workers or self.site.webs)[0])
        return moment

    def _kill(self, process):
        """Returns the replies that it was writing."""
        assert process.child.poll() is None, f"It had died by itself:\n{process.output}"
        process.kill()
        killed_at = time.monotonic()
        runs_jobs = process in (self.site.workers or self.site.webs)
        interrupted = set(self.site.rows(_TIDIES)) if runs_jobs else set()
        leases = set(self.site.rows(_LEASES))
        process.start()
        time.sleep(max(0, killed_at + RENEWAL_SECONDS - time.monotonic()))
        orphans = {reply for reply, _ in leases & set(self.site.rows(_LEASES))} - self.orphans
        self.orphans |= orphans
        while interrupted and time.monotonic() - killed_at < 300:
            waiting = interrupted & set(self.site.rows("SELECT id, attempts FROM jobs_job"))
            self.resumed_after += [time.monotonic() - killed_at] * len(interrupted - waiting)
            interrupted = waiting
            time.sleep(0.2)
        self.resumed_after += [float("inf")] * len(interrupted)
        return orphans

    def take_database(self):
        """PostgreSQL crashes. SQLite cannot go away, so another program takes its lock."""
        if self.site.postgres:
            _interrupt(self.site.postgres)
        else:
            with closing(sqlite3.connect(self.site.database_file, timeout=60)) as database:
                database.execute("BEGIN EXCLUSIVE")
                time.sleep(OUTAGE_SECONDS)
        return True

    def lapse_leases(self):
        """The sweep then delivers jobs that are still running a second time."""
        lapse = """
            UPDATE jobs_job SET lease_until = '2000-01-01' WHERE status = 'running' RETURNING id
        """
        return sum(self._for_a_while(lambda: len(self.site.rows(lapse))))

    def restart_redis(self):
        _interrupt(self.site.redis)
        return True

    def flush_redis(self):
        return all(self._for_a_while(self.site.redis.client.flushall))

    def deliver_again(self):
        def deliver():
            jobs = self.site.rows("SELECT id FROM jobs_job")
            return len([sender.send_task("run_job", job) for job in jobs])

        with Celery(broker=self.site.redis.url, set_as_current=False) as sender:
            return sum(self._for_a_while(deliver))

    def _for_a_while(self, act):
        """Twenty times in four seconds, and on until it has had an effect."""
        results = [self._when(act)]
        for _ in range(20):
            time.sleep(0.2)
            results.append(act())
        return results


def _interrupt(store):
    store.stop()
    time.sleep(OUTAGE_SECONDS)
    store.start()
