import pytest

from tests.e2e.in_page import caller


@pytest.fixture
def in_page(page_js, request):
    return caller(page_js, request.path)


@pytest.fixture
def after_any_start(any_js, request):
    return caller(any_js, request.path)
