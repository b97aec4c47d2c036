"""The Python half of libopapi_torch, which serves aclnn entry points by the process's own PyTorch."""
