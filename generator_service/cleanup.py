"""Taking off what chat models put around an answer. The critic rejects whatever chatter is left."""

import re

_REASONING = re.compile(r"\A.*</think>", re.DOTALL)
_PREAMBLE = re.compile(
    r"\A(?:(?:sure|certainly|okay|of course|네|好的)[,.!，。！]? *)?[*#]* ?(?:"
    r"(?:here(?:'s|’s| is) [^:\n]{0,60}?|(?:the )?)(?:rewrit\w+|revis\w+|version|output)(?: [^:\n]{0,40})?"
    r"|[^:\n]{0,20}(?:고친|수정[된한]|순화[된한]|다시 쓴) ?(?:문장|댓글|글|결과)[^:\n]{0,12}"
    r"|[^:：\n]{0,10}(?:改写|修改后)[^:：\n]{0,12}"
    r")\**[:：]\**\s*",
    re.IGNORECASE,
)
_WRAPPERS = (
    ("<rewrite>", "</rewrite>"),
    ("<comment>", "</comment>"),
    ("```", "```"),
    ('"', '"'),
    ("“", "”"),
    ("「", "」"),
)


def cleaned(reply: str, original: str) -> str:
    """A colon or a pair of marks is a wrapper only if the reply has more of them than the original."""
    text = (reply if "</think>" in original else _REASONING.sub("", reply)).strip()
    if _colons(text) > _colons(original):
        text = _PREAMBLE.sub("", text)
    for opening, closing in _WRAPPERS:
        if text.startswith(opening) and text.endswith(closing) and text.count(opening) > original.count(opening):
            text = text.removeprefix(opening).removesuffix(closing).strip()
    return text


def _colons(text: str) -> int:
    return text.count(":") + text.count("：")
