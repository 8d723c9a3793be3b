"""Lengths of time, for people to read."""

MINUTE, HOUR, DAY = 60, 3600, 86_400


def in_words(seconds: float) -> str:
    if seconds < 1.5 * MINUTE:
        return f"{seconds:.0f} seconds" if seconds >= 1.5 else "a second"
    if seconds < 2 * HOUR:
        return f"{seconds / MINUTE:.1f} minutes"
    return f"{seconds / HOUR:.1f} hours" if seconds < 2 * DAY else f"{seconds / DAY:.1f} days"
