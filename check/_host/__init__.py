"""The Python side of the opsmith command, which carries this folder and runs it as the package `_host`.

So it imports nothing of Opsmith's, and its own modules only by relative names.
"""
