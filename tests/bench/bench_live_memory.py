"""Whether memory stays flat while frames go through a worker."""

from tests.bench.bench_images import memory_row
from tests.bench.bench_live import live_jobs


def rows():
    with live_jobs() as (browser, jobs):
        yield memory_row(browser, jobs, "720p frames through a worker")
