"""A score for each kind of harm, however low, as the Perspective API gives them."""

import numpy as np

from aegis_detector.concerns import ConcernFinder
from aegis_detector.encoder import TextEncoder
from aegis_detector.findings import Assessment
from aegis_detector.model.heads import log_softmax
from aegis_shared.detection import Detection
from aegis_shared.service_messages import Rating
from aegis_shared.taxonomy import CATEGORIES


def rating(encoder: TextEncoder, detection: Detection, assessment: Assessment) -> Rating:
    """No kind of abuse can be likelier than abuse itself."""
    hateful = np.array([label == "hate" for label in encoder.config.classes.values()][1:])
    chances, severe, toxicity = dict.fromkeys(CATEGORIES, 0.0), 0.0, detection.score or 0.0
    for score, scores in assessment.scores:
        if scores:
            kinds = scores.kinds
            hate = float(np.exp(log_softmax(np.array(scores.classes[1:])))[hateful].sum())
            chances = {name: max(chance, score * kinds[name]) for name, chance in chances.items()}
            severe = max(severe, score * max(hate, kinds["threat"]))
    return Rating(
        detection=detection,
        categories={name: round(min(chance, toxicity), 4) for name, chance in chances.items()},
        severe=round(min(severe, toxicity), 4),
        sexual=_sexual(encoder, assessment) if "sexual" in encoder.config.labels.concern else None,
    )


def _sexual(encoder: TextEncoder, assessment: Assessment) -> float:
    finder = ConcernFinder(encoder)
    read = [finder.score(scores.outlook, "sexual") for _, scores in assessment.scores if scores]
    return max([*read, *(concern.score for concern in assessment.concerns if concern.name == "sexual")], default=0)
