"""Importing this registers the operators as torch.ops.opsmith.*, with schemas made from their declarations.

The functions import it when they first need it. A program that only loads an exported graph must import it.
"""

import torch

if torch.__version__ < (2, 8):
    raise ImportError(
        f"Opsmith needs PyTorch 2.8 or later for gradients and tracing; this is {torch.__version__}"
    )

from opsmith._torch.registration import COMPRESS_MANY, FORWARD

__all__ = ["COMPRESS_MANY", "FORWARD"]
