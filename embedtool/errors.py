"""The errors that embedtool raises on purpose, and the pieces of their messages."""


class EmbedtoolError(Exception):
    """Bad input or a job that cannot be done. The message gives the cause and the remedy."""


class UnknownWordError(EmbedtoolError, KeyError):
    """A word has no vector."""

    def __str__(self) -> str:
        return str(self.args[0])


def line_error(path: object, line: int, problem: str) -> EmbedtoolError:
    return EmbedtoolError(f"{path}, line {line}: {problem}")


def quoted(text: str, limit: int = 60) -> str:
    """A user's text as it appears in a message: quoted, escaped and of bounded length."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def reason(error: BaseException) -> str:
    """A library's message, on one line and of bounded length."""
    return " ".join(str(error).split())[:300]


def check_format(path: object, found: int, newest: int) -> None:
    if found > newest:
        problem = f"has format version {found}, and this embedtool reads up to {newest}"
        raise EmbedtoolError(f"{path} {problem}. Upgrade to a newer embedtool.")
