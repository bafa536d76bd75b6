"""Files that can be read once the user names the column or the encoding."""

from collections.abc import Iterable

from aegis_shared.errors import UnreadableFileError


class UnclearFileError(UnreadableFileError):
    """The message tells a command's user which flag to pass. The page shows only the cause, and asks in its own way."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause} {advice}")
        self.cause = cause


class UnclearColumnError(UnclearFileError):
    def __init__(self, cause: str, advice: str, columns: Iterable[str]) -> None:
        super().__init__(cause, advice)
        self.columns = list(columns)


class UnclearEncodingError(UnclearFileError):
    def __init__(self, cause: str) -> None:
        advice = "Name its encoding with --encoding, such as cp949, gb18030 or cp1252, or save it as UTF-8."
        super().__init__(cause, advice)
