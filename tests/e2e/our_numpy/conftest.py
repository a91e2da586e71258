from tests.e2e.kernels.conftest import after_any_start, in_page

__all__ = ["after_any_start", "in_page"]
