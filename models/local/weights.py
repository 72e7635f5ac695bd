"""Loading Hugging Face weights, and placing them on this machine's hardware."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers

from ...core.errors import ModelError

T = TypeVar("T")
_TYPICAL_ROWS = 64


def fetch(load: Callable[..., T], name: str, **options: Any) -> T:
    """Load from a folder or the download cache. Only what is missing there touches the network."""
    name = str(Path(name).expanduser()) if name.startswith("~") else name
    transformers.logging.disable_progress_bar()
    try:
        try:
            return load(name, local_files_only=True, **options)
        except (OSError, ValueError):
            return load(name, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise ModelError(f"Cannot load the model {name!r} from a folder or Hugging Face ({cause}).") from None


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def load_network(model_class: Any, name: str) -> Any:
    """The network in the precision it was published in where the hardware has it, else in float32.

    Nothing is ever quantised: int8 turns some models' replies into one repeated word, with no error.
    """
    device = best_device()
    published = fetch(transformers.AutoConfig.from_pretrained, name).dtype
    dtype = torch.bfloat16 if published == torch.bfloat16 and has_bfloat16(device) else torch.float32
    network = fetch(model_class.from_pretrained, name, dtype=dtype)
    return network.to(device).eval()


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def pack_linear_layers(network: torch.nn.Module) -> None:
    """On an x86 CPU, lay weights out for oneDNN once: the same arithmetic, up to twice as fast."""
    if best_device().type != "cpu" or not torch.cpu.get_capabilities().get("avx2"):
        return
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is torch.nn.Linear:
                setattr(parent, name, _PackedLinear(child))


class _PackedLinear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _TYPICAL_ROWS)
        self.bias = linear.bias

    def forward(self, inputs: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, "none", [], "")
