from opsmith import _native


def empty_cache() -> None:
    """Gives back at once the memory of freed results, which is otherwise kept for 1.5 s to be reused."""
    _native.empty_cache()
