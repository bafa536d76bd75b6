"""Verdicts on comments as they are sent."""

from collections.abc import Mapping, Sequence
from itertools import islice

from aegis_detector.assessor import Assessor
from aegis_detector.encoder import EncodedText, TextEncoder
from aegis_detector.findings import Assessment
from aegis_detector.rating import rating
from aegis_detector.reader import Occasion
from aegis_detector.text.language import Languages
from aegis_detector.text.normalise import normalise
from aegis_detector.text.prose import prose_of
from aegis_detector.verdict import Comment, ModelFacts, verdict
from aegis_detector.victims import with_reports_marked, with_self_harm_spared
from aegis_detector.word_rules import word_rules
from aegis_shared.detection import Detection
from aegis_shared.languages import LANGUAGES
from aegis_shared.markup.visible import Visible
from aegis_shared.policy import DEFAULT_POLICY, Policy
from aegis_shared.profiles import DEFAULT_PROFILE, Profile
from aegis_shared.quotations import complained_of, quotations_as_sent
from aegis_shared.scripts import script_weights
from aegis_shared.service_messages import Rating
from aegis_shared.taxonomy import Language


class Detector:
    def __init__(
        self,
        general: TextEncoder,
        specialists: Mapping[Language, TextEncoder] | None = None,
        profile: Profile = DEFAULT_PROFILE,
    ) -> None:
        """A specialist judges its own language, and the general model the rest."""
        encoders = specialists or {}
        parts = [encoder.version for encoder in (*encoders.values(), general)]
        self.name = "+".join(parts if profile == DEFAULT_PROFILE else [*parts, profile.name])
        """It stands in every verdict, because any of the parts may have shaped one."""
        self._encoder = general
        self._general = Assessor(general, profile)
        self._specialists = {language: Assessor(own, profile, general) for language, own in encoders.items()}
        self._has_concerns = bool(general.config.labels.concern)
        self._facts = ModelFacts(
            self.name,
            languages={*general.config.languages, *encoders} & set(LANGUAGES),
            harmless_names={language: next(iter(own.config.classes)) for language, own in encoders.items()},
            harmless_name=next(iter(general.config.classes)),
        )

    def detect(
        self,
        texts: Sequence[str],
        hint: Language | None = None,
        policy: Policy = DEFAULT_POLICY,
        encoded_texts: Sequence[EncodedText] = (),
    ) -> list[Detection]:
        """The encoded texts are those that the general model has read already."""
        return [detection for detection, _ in self._judged(texts, hint, policy, encoded_texts)]

    def rate(self, texts: Sequence[str]) -> list[Rating]:
        """Only the general model knows the kinds of abuse."""
        ratings = []
        for text, (detection, assessment) in zip(texts, self._judged(texts, None, DEFAULT_POLICY, ()), strict=True):
            if self._specialists:
                parts = [part.text for part in prose_of(Visible.of(text))]
                assessment = Assessment.joined(self._general.assess(parts, self._occasion(DEFAULT_POLICY, ())))
            ratings.append(rating(self._encoder, detection, assessment))
        return ratings

    def _judged(
        self, texts: Sequence[str], hint: Language | None, policy: Policy, encoded_texts: Sequence[EncodedText]
    ) -> list[tuple[Detection, Assessment]]:
        occasion = self._occasion(policy, encoded_texts)

        def assess(plain: Sequence[str]) -> list[Assessment]:
            if not policy.has_word_rules:
                return self._assess(plain, occasion)
            return [
                word_rules(policy).without_allowed(text, lambda rest: self._assess([rest], occasion)[0])
                for text in plain
            ]

        views = [Visible.of(text) for text in texts]
        proses = [prose_of(view) for view in views]
        assessed = iter(assess([part.text for prose in proses for part in prose]))
        judged = []
        for view, prose in zip(views, proses, strict=True):
            parts = zip(prose, islice(assessed, len(prose)), strict=True)
            whole = Assessment.joined(assessment.mapped_back(part) for part, assessment in parts)
            if policy.block_words:  # They count in links and code too.
                written = (view.shown, *(aside.words for aside in view.marks.asides))
                blocked = (word_rules(policy).blocked_in(part.text).mapped_back(part) for part in written)
                whole = Assessment.joined([whole, *blocked])
            quotations = quotations_as_sent(view) if whole.findings or whole.concerns else []
            whole = with_reports_marked(quotations, prose[0], whole, lambda own: assess([own])[0])
            whole = with_self_harm_spared(view.as_sent, whole)
            comment = Comment(view.as_sent, prose, complained_of(view, quotations) if whole.concerns else [])
            judged.append((verdict(comment, whole, occasion, hint, self._facts), whole))
        return judged

    def _occasion(self, policy: Policy, encoded_texts: Sequence[EncodedText]) -> Occasion:
        return Occasion(policy, Languages(self._facts.languages), {encoded.text: encoded for encoded in encoded_texts})

    def _assess(self, texts: Sequence[str], occasion: Occasion) -> list[Assessment]:
        if not self._specialists:
            return self._general.assess(texts, occasion)
        docket: dict[Assessor, list[str]] = {}
        for text in dict.fromkeys(texts):
            for assessor in self._assessors(text, occasion.languages):
                docket.setdefault(assessor, []).append(text)
        found: dict[str, list[Assessment]] = {text: [] for text in texts}
        for assessor, own in docket.items():
            for text, assessment in zip(own, assessor.assess(own, occasion), strict=True):
                found[text].append(assessment)
        # Only the general model knows the concerns.
        unread = [text for text in found if text not in docket.get(self._general, ())] if self._has_concerns else []
        for text, assessment in zip(unread, self._general.assess(unread, occasion), strict=True):
            found[text].append(Assessment([], [], assessment.concerns))
        return [Assessment.joined(found[text]) for text in texts]

    def _assessors(self, text: str, languages: Languages) -> list[Assessor]:
        """A detector for one language may miss abuse in another, so mixed text is judged by both.

        The text alone decides, and not the caller's hint: a rewrite must meet the same judges when sent again.
        """
        normalised = normalise(text).text
        scripts = sum(map(bool, script_weights(normalised).values()))
        if not (scripts and (specialist := self._specialists.get(languages.judged_as(normalised)))):
            return [self._general]
        return [specialist, self._general] if scripts > 1 else [specialist]
