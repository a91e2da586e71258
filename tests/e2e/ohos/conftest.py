import pytest

from tests.e2e.ohos.cases import with_ohos


@pytest.fixture
def ohos(page_js):
    """The shared page, whose `rt` is the runtime that translates."""
    return with_ohos(page_js)


@pytest.fixture
def spare_ohos(spare_tab):
    return with_ohos(spare_tab)
