"""Whether a rewrite says yes where the comment said no, or the other way round."""

import regex

from gateway.rewriting.passages import rest_of
from shared.inner import Passage

_ENGLISH = regex.compile(
    r"(?i)(?<![\w-])(?:no|not|never|nothing|nobody|none|noone|neither|nor|nowhere|cannot|without|hardly"
    r"|(?:do|does|did|is|are|was|were|ca|wo|ai|has|have|had|could|would|should)nt)(?!\w|-[a-z]{2})|n['’]t\b"
)
_KOREAN_OR_CHINESE = regex.compile(
    r"(?<![가-힣])안(?![녕전내경에정쪽심과개방부색의은을이으건보타티철희성산양동주])"
    r"|못(?!생|된|난|지않)|않|(?<!어이|어처구니|어이가 )없|아[니닌님닙냐]|(?<=지 ?)[마말]"
    r"|(?<!要|差|对)不(?!过|错|少|仅|但|然|管|如)|没|沒|(?<![特区分级类告性差个识])[别別](?![人的])|[无無](?![语聊论])"
)
# Saying `not good` for `shit` changes no claim.
_SOFTENER = regex.compile(
    r"(?i)(?:\bnot|n['’]t|\bno) (?:an? )?(?:very |so |that |too |really |being |make )?"
    r"(?:good|great|nice|kind|smart|bright|wise|right|true|fair|ok|okay|well|sense|\w+ful|\w+[ai]ble|honest|polite)\b"
    r"|(?:좋|옳|맞|현명하|적절하|똑똑하|성실하|정직하|바람직하)지 ?(?:않|못)|안 ?좋|(?:말[도이]|이해가|납득이) 안"
    r"|(?:생각|예의|개념|의미|쓸모|성의|실력)[이가]? ?없|잘못|못[하해한했함]"
    r"|不(?:太|够|怎么|大|很)?(?:好|对|行|合|妥|当|讲|靠谱|明智|聪明|像话|负责|厚道|礼貌|懂|佳|实|满|堪|专业|理|地道)"
    r"|没(?:有)?(?:道理|根据|素质|用|意[思义]|礼貌|水平)|无(?:理|能|知|礼|用)"
)


def negation_changed(passage: Passage, candidate: str) -> bool:
    kept = _count(candidate)
    # Korean and Chinese insults are often negations themselves. `Don't give a damn` has to stay one.
    least = len(_ENGLISH.findall(passage.text)) + len(_KOREAN_OR_CHINESE.findall(rest_of(passage)))
    softeners = len(_SOFTENER.findall(candidate)) - len(_SOFTENER.findall(rest_of(passage)))
    return not least <= kept <= _count(passage.text) + min(len(passage.spans), max(0, softeners))


def _count(text: str) -> int:
    return len(_ENGLISH.findall(text)) + len(_KOREAN_OR_CHINESE.findall(text))
