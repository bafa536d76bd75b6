import pytest

from aegis_detector.critic.critic import Critic
from aegis_detector.detector import Detector
from aegis_shared.service_messages import Generation
from tests.gateway.test_passages import divided, span_on


@pytest.fixture(scope="module")
def faults_of(encoder, rewriter):
    critic = Critic(encoder, Detector(encoder), rewriter)

    def judge(text, word, candidate):
        passage = divided(text, [span_on(text, word)]).passages[0].passage
        return critic.critique(passage, [Generation(text=candidate)])[0].faults

    return judge


@pytest.mark.parametrize(
    ("text", "word", "candidate"),
    [
        ("I don't give a damn about the score.", "damn", "I don't care about the score."),
        ("The new menu is shit.", "shit", "The new menu is not good."),
        ("My fucking parcel is late again.", "fucking", "Once again, my parcel is late."),
        ("This sh1t printer jammed again.", "sh1t", "This printer jammed again."),
        ("배송이 존나 안 와요", "존나", "배송이 너무 안 와요"),
        ("这个软件太他妈慢了", "他妈", "这个软件太慢了"),
    ],
)
def test_good_rewrites_pass(faults_of, text, word, candidate):
    assert faults_of(text, word, candidate) == []


@pytest.mark.parametrize(
    ("text", "word", "candidate", "fault"),
    [
        ("I don't give a damn about it.", "don't give a damn", "I care about it.", "negation_changed"),
        ("It fucking works now.", "fucking", "It never works now.", "negation_changed"),
        ("배송이 존나 안 와요", "존나", "배송이 와요", "negation_changed"),
        ("이거 존나 안열려", "존나", "이거 열려", "negation_changed"),
        ("It is fucking -5 degrees", "fucking", "It is 5 degrees", "lost_content"),
        ("See this shit here", "shit", "See [this](https://a.com/x) here", "invented_content"),
        ("@小明，这软件他妈的慢", "他妈的", "@小红，这软件慢", "lost_content"),
        ("This fucking printer jammed", "fucking", "This printer jammed <img src=x>", "invented_content"),
        ("我他妈不想去", "他妈", "我想去", "negation_changed"),
        ("I paid 40 for this crap.", "crap", "I paid 50 for this.", "lost_content"),
        ("@jo this is crap.", "crap", "This is bad.", "lost_content"),
        ("This is crap.", "crap", "This is bad.\nThanks!", "invented_content"),
        ("This is crap.", "crap", "# This is bad.", "invented_content"),
        ("This is crap.", "crap", "This is bad (rewritten).", "chatter"),
        ("배송이 존나 느려요", "존나", "Delivery is slow", "language_changed"),
        ("I think the damn printer is broken.", "damn", "I think the the is printer broken.", "broken_grammar"),
        ("The damn printer jammed again.", "damn", "The printer works great again.", "meaning_changed"),
        ("The damn printer jammed again.", "damn", "The scanner jammed again.", "meaning_changed"),
        ("배송이 존나 느려요", "존나", "배송이 정말 빨라요", "meaning_changed"),
        ("这个软件太他妈慢了", "他妈", "这个软件太快了", "meaning_changed"),
        ("The damn bus was late and the driver was rude.", "damn", "The bus was late.", "point_lost"),
        ("This is crap.", "crap", "...", "lost_content"),
        ("See the [damn](https://a.com/b) page", "damn", "See the page", "lost_content"),
    ],
)
def test_bad_rewrites_fail(faults_of, text, word, candidate, fault):
    assert fault in faults_of(text, word, candidate)
