"""Serving PyTorch's own calls, with the kernels of native/accelerate/."""
