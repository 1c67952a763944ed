"""Talking to the summariser: what it is shown, how it is asked, and what it may answer."""
