"""Make a name that a file gives fit to be shown."""


def one_line(text: str, most: int | None = None) -> str:
    """Put its first `most` characters on one line, without control characters."""
    return "".join(filter(str.isprintable, " ".join(text[:most].split()))).strip()
