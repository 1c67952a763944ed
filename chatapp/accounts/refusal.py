class Refused(Exception):
    """What a person asked for cannot be done. The message tells them why, in their language."""
