from hypothesis import settings

from tests.e2e.starts import STARTS, is_chosen, parse_starts

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--starts",
        type=parse_starts,
        default=list(STARTS),
        help=f"the kinds of start that browser tests run after: some of {','.join(STARTS)}",
    )


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[test for test in items if not is_chosen(test)])
    items[:] = filter(is_chosen, items)
