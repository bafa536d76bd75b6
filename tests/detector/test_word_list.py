import pytest

from aegis_detector.word_rules import WordRules
from aegis_shared.policy import Policy


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [
        ("spam*", "Spam, SPAMMERS and antispam", ["Spam", "SPAMMERS"]),
        ("spam*", "No sp4m here", ["sp4m"]),
        ("*coin", "Buy dogecoin, not coins", ["dogecoin"]),
        ("*casino*", "See bestcasino77 now", ["bestcasino77"]),
        ("v*gra", "Cheap viagra, and a vague graph", ["viagra"]),
        ("c*s*no", "A casino, not a canoe", ["casino"]),
        ("free skin*", "Get free  skins", ["free  skins"]),
        ("f*ck", "The flock gave feedback. Fuck!", ["Fuck"]),
        ("fuck*", "Fuck the fuckery", ["Fuck", "fuckery"]),
        ("*", "Anything at all", []),
        ("*토토*", "사설토토사이트 홍보", ["사설토토사이트"]),
        ("大麻", "这下有大麻烦了，加拿大麻将很贵", []),
        ("大麻", "他在卖大麻，谁有大 麻吗", ["大麻", "大 麻"]),
        ("微信", "加微信号领红包", ["微信"]),
        ("*kkk*", "A bookkeeper met a kkkmember", ["kkkmember"]),
        ("大麻*", "大麻油多少钱", ["大麻"]),
    ],
)
def test_a_blocked_word_matches_as_it_is_written(word, text, found):
    findings = WordRules(Policy(block_words=[word])).blocked_in(text).findings
    assert [text[each.span.start : each.span.end] for each in findings] == found


def test_an_allowed_wildcard_excuses_a_blocked_one():
    rules = WordRules(Policy(block_words=["sex*"], allow_words=["sext*"]))
    assert [bool(rules.blocked_in(text).findings) for text in ("a sextet", "so sexy")] == [False, True]


def test_a_longer_word_that_is_ruled_out_does_not_hide_a_shorter():
    assert WordRules(Policy(block_words=["出口", "出口量"])).blocked_in("我们的出口量子设备").findings
