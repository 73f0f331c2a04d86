"""Training in bfloat16 on a CPU."""

import torch


def has_halves() -> bool:
    """Whether this processor multiplies bfloat16 itself."""
    # The public `get_capabilities` is newer than the oldest torch that we allow.
    return bool(torch.cpu._is_avx512_bf16_supported())
