"""The public functions. Validation and work are the C library's.

Each function itself chooses between the native entry and its Caller: another Python frame would slow small
calls, and torch.compile, which traces these functions, must not meet that builtin on a tensor's way.
"""
