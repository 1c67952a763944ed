from datetime import datetime, timedelta

from compaction.outcomes import Progress
from compaction.policy import Policy


def breaker_open(progress: Progress, now: datetime, policy: Policy) -> bool:
    """Whether automatic work should do without the summariser, which keeps failing."""
    if progress.failures_in_a_row < policy.breaker_failures or not progress.last_failure:
        return False
    return now - progress.last_failure < timedelta(minutes=policy.breaker_minutes)
