import bert_score
import pytest
from tokenizers import Tokenizer
from transformers import AutoConfig, PreTrainedTokenizerFast

from aegis_detector.critic.bertscore import bertscore_f1, embedded
from aegis_detector.critic.critic import Critic, own_states
from aegis_detector.critic.hub import HubStates
from aegis_detector.detector import Detector
from aegis_detector.encoder import TextEncoder
from aegis_detector.model.torch_runtime import TorchRuntime
from aegis_shared.service_messages import Generation, Passage

PAIRS = [
    ("the printer jammed again.", "the damn printer jammed again."),
    ("bananas grow in warm places", "why is the bus always late?"),
    ("배송이 정말 느리네요", "배송이 존나 느리네요"),
    ("这个软件太慢了", "这个软件太他妈慢了"),
]


@pytest.fixture(scope="module")
def in_torch(checkpoint):
    return TorchRuntime(checkpoint, "cpu")


@pytest.fixture(scope="module")
def hub_folder(checkpoint, unpruned, tmp_path_factory):
    """The bundled encoder, saved as the Hub would hold it."""
    folder = tmp_path_factory.mktemp("encoder")
    TorchRuntime(unpruned, "cpu")._encoder.save_pretrained(folder)
    specials = {"cls_token": "<s>", "sep_token": "</s>", "pad_token": "<pad>", "unk_token": "<unk>"}
    tokenizer = Tokenizer.from_str(checkpoint.tokenizer_json)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, model_max_length=512, **specials).save_pretrained(folder)
    assert AutoConfig.from_pretrained(folder).num_hidden_layers > checkpoint.config.critic_layer
    return str(folder)


@pytest.mark.parametrize("source", ["own", "hub"])
def test_our_bertscore_matches_the_package(checkpoint, in_torch, hub_folder, source):
    layer = checkpoint.config.critic_layer
    states_of = own_states if source == "own" else HubStates(hub_folder, layer, "cpu")
    encoder = TextEncoder(checkpoint, in_torch)
    ours = [bertscore_f1(*(embedded(states_of(encoded)) for encoded in encoder.encode(pair))) for pair in PAIRS]
    _, _, theirs = bert_score.score(
        *map(list, zip(*PAIRS, strict=True)), model_type=hub_folder, num_layers=layer, device="cpu"
    )
    assert ours == pytest.approx(theirs.tolist(), abs=1e-4)


def test_fidelity_runs_from_unrelated_to_identical(encoder, rewriter):
    text = "The printer on our floor jammed again."
    candidates = [text, "The printer on our floor got stuck again.", "Bananas grow in warm places.", ""]
    critic = Critic(encoder, Detector(encoder), rewriter)
    critiques = critic.critique(Passage(text=text, spans=[], language="en"), [Generation(text=t) for t in candidates])
    scores = [critique.fidelity for critique in critiques]
    assert scores == sorted(scores, reverse=True)
    assert scores[0] == pytest.approx(1, abs=1e-3)
    assert scores[2] < 0.25
