"""Shows Opsmith to threadpoolctl."""

from collections.abc import Callable

from opsmith import _native


def add_controller(count: Callable[[], int], limit: Callable[[int], None]) -> None:
    """Has threadpoolctl call these two. Does nothing if it is missing, or older than 3.2.

    threadpoolctl looks for no plug-ins, so it is imported here in case the program imports it later.
    """
    try:
        from threadpoolctl import LibController, register
    except ImportError:
        return

    class Controller(LibController):  # type: ignore[misc]
        user_api = internal_api = "opsmith"
        filename_prefixes = ("_native",)
        check_symbols = ("opsmith_native",)  # other packages have a _native too

        def get_num_threads(self) -> int:
            return count()

        def set_num_threads(self, num_threads: int) -> None:
            limit(num_threads)

        def get_version(self) -> str:
            return _native.version

    register(Controller)
