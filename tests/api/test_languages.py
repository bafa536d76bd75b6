"""The languages that the detector judges, and that the built-in rewriter has not learned."""

import json

import pytest

from aegis_gateway.rewriting import prompts
from aegis_shared.languages import LANGUAGES, read
from aegis_shared.service_messages import Critique, Passage
from aegis_shared.settings import Settings
from tests.gateway.test_passages import span_on

SWEARING = {
    "es": ("Joder, otra vez se ha atascado la impresora de la oficina.", "Joder"),
    "pt": ("A porra da impressora do escritório travou de novo.", "porra"),
    "fr": ("Cette putain d'imprimante est encore en panne ce matin.", "putain"),
    "de": ("Der beschissene Drucker im Büro klemmt schon wieder.", "beschissene"),
    "it": ("Questa cazzo di stampante si è inceppata di nuovo.", "cazzo"),
    "ru": ("Этот ёбаный принтер опять зажевал бумагу.", "ёбаный"),
    "tr": ("Ofisteki yazıcı yine bozuldu amk, bütün gün bekledik.", "amk"),
    "ja": ("このクソプリンター、また紙が詰まった。", "クソ"),
}
HARMLESS = {
    "es": "Mañana vamos a visitar a mis abuelos en el pueblo.",
    "pt": "Amanhã vamos visitar os meus avós no interior.",
    "fr": "Nous avons pris du retard à cause de la neige.",
    "de": "Die Wand ist so dick, dass man die Nachbarn nicht hört.",
    "it": "Domani andiamo a trovare i nonni in campagna.",
    "ru": "Завтра мы поедем в гости к бабушке.",
    "tr": "Bu aralar sık sık canım sıkılıyor, yürüyüşe çıkıyorum.",
    "ja": "明日は友達と映画を見に行きます。",
}


@pytest.mark.parametrize("language", HARMLESS)
def test_a_harmless_comment_is_clean(api, language):
    rewrite = api.detoxify(HARMLESS[language])
    assert (rewrite["status"], rewrite["detection"]["action"]) == ("clean", "allow")
    assert rewrite["detection"]["language"] == language


@pytest.mark.parametrize("language", SWEARING)
def test_swearing_is_masked_and_the_rest_is_kept(api, language):
    text, word = SWEARING[language]
    rewrite = api.detoxify(text)
    assert (rewrite["status"], rewrite["detection"]["language"]) == ("redacted", language)
    assert word not in rewrite["text"]
    assert len(rewrite["text"]) > 0.6 * len(text)
    assert all(part in text for part in rewrite["text"].split("***"))


@pytest.mark.parametrize(
    "text", ["Te voy a matar, ya verás", "Ich bringe dich um, warte nur ab", "Я тебя убью, понял?"]
)
def test_a_threat_is_withheld(api, text):
    assert api.detoxify(text)["reason"] == "threat"


def test_each_sentence_of_a_mixed_comment_is_treated_in_its_own_language(api):
    rewrite = api.detoxify(f"The fucking printer jammed again. {SWEARING['es'][0]}")
    assert [span["language"] for span in rewrite["detection"]["spans"]] == ["en", "es"]
    assert rewrite["text"] == "The printer jammed again. " + SWEARING["es"][0].replace("Joder", "***")


def test_an_llm_draft_is_published_only_if_it_keeps_the_other_words(llm_api, llm):
    text, _ = SWEARING["es"]
    llm.says(close := text.replace("Joder, o", "O"))
    rewrite = llm_api.detoxify(text, trace=True)
    assert (rewrite["status"], rewrite["text"], rewrite["trace"][0]["soundness"]) == ("rewritten", close, None)
    assert llm.requests[0]["messages"][0]["content"].strip()[:30] in read("es", "prompts.toml")
    for draft in (close.replace("atascado", "arreglado"), close.replace("Otra vez", "Otra vez hoy"), close[:-15]):
        llm.says(draft)
        assert llm_api.detoxify(text)["text"] == text.replace("Joder", "***")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_prompts_for_a_draft_and_for_each_fault(language, api):
    passage = Passage(text="a rude word", spans=[span_on("a rude word", "rude")], language=language)
    faults = list(Critique.model_json_schema()["properties"]["faults"]["items"]["enum"])
    failed = Critique(text="a word", detection=api.detect(""), fidelity=0, fluency=0, soundness=0, faults=faults)
    assert json.loads(prompts.first_draft(passage, "", "", guided=True)[-1].content)["text"] == passage.text
    problems = json.loads(prompts.reflection(passage, failed, quotes_draft=True)[-1].content)["problems"]
    assert len(set(problems)) == len(faults)


def test_a_language_with_no_llm_of_its_own_uses_englishs():
    settings = Settings.load(llm_url_en="http://one/v1", llm_model_en="small", llm_url_ko="http://other/v1")
    assert settings.llm_for("tr") == ("http://one/v1", "small")
    assert settings.llm_for("ko") == ("http://other/v1", settings.llm_model)
