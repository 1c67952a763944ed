"""How far some work has got on each branch: for each segment of the tree, a depth."""

from chatapp.transcript.branch import Branch

Cursor = dict[str, int]


def reached(cursor: Cursor, branch: Branch) -> int:
    """The depth through which this branch is done, counting what it shares with others."""
    shared = (branch.shared_depth(int(segment), depth) for segment, depth in cursor.items())
    return max(shared, default=-1)


def advance(cursor: Cursor, branch: Branch, depth: int) -> None:
    segment = str(branch.segment_at(depth))
    cursor[segment] = max(depth, cursor.get(segment, -1))
