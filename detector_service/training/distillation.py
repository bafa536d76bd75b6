"""Teaching a shallower encoder to imitate a trained one."""

import torch
from torch.nn import functional

from detector_service.model.checkpoint import Checkpoint
from detector_service.training.features import Batch
from detector_service.training.network import Logits, Network

_LAYER = "encoder.encoder.layer."


def student_of(teacher: Checkpoint, layers: int) -> Checkpoint:
    """The teacher with evenly spaced layers kept."""
    depth = teacher.config.encoder.num_hidden_layers
    renamed = {str(index * depth // layers): str(index) for index in range(layers)}
    tensors = {name: tensor for name, tensor in teacher.tensors.items() if not name.startswith(_LAYER)}
    for name, tensor in teacher.tensors.items():
        number, _, part = name.removeprefix(_LAYER).partition(".")
        if number in renamed:
            tensors[f"{_LAYER}{renamed[number]}.{part}"] = tensor
    shape = teacher.config.encoder.model_copy(update={"num_hidden_layers": layers})
    config = teacher.config.model_copy(update={"encoder": shape, "critic_layer": layers // 2})
    return Checkpoint(config, teacher.tokenizer_json, tensors)


def imitation_loss(student: Logits, teacher: Logits, batch: Batch) -> torch.Tensor:
    """The student starts with the teacher's heads, so matching the states teaches every head at once."""
    depth, teacher_depth = len(student.layers) - 1, len(teacher.layers) - 1
    present = batch.mask[..., None]
    errors = []
    for index in (depth // 2, depth):
        wanted = teacher.layers[index * teacher_depth // depth].float() * present
        errors.append((student.layers[index].float() * present - wanted).square().sum() / wanted.square().sum())
    classes = functional.kl_div(
        student.classes.log_softmax(-1), teacher.classes.log_softmax(-1), reduction="batchmean", log_target=True
    )
    return 2 * errors[0] + 4 * errors[1] + 2 * classes


def frozen(teacher: Checkpoint, device: torch.device) -> Network:
    return Network.from_checkpoint(teacher).to(device).eval().requires_grad_(False)
