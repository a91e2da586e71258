"""Ordinary Python. Each `case_` function must give in the runtime what it gives on the desktop."""

import asyncio
import gc
import json
import mmap
import multiprocessing
import multiprocessing.dummy
import os
import random
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed, wait
from contextlib import closing
from datetime import datetime
from multiprocessing.pool import ThreadPool
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
from numpy.lib.format import open_memmap

GAIN = 1
SEEN = []


def raised(work, *arguments):
    try:
        work(*arguments)
    except Exception as error:
        return type(error).__name__
    return None


def doubled(array):
    array *= 2
    return array


def set_gain(gain):
    global GAIN
    GAIN = gain


def scaled(value):
    SEEN.append(value)
    return value * GAIN


def inverse(value):
    return 1 / value


def seeded(seed):
    np.random.seed(seed)
    random.seed(seed)
    return np.random.rand(), random.random()


def unseeded(_):
    return np.random.rand()


def case_thread_executor(path):
    array = np.ones(2)
    with ThreadPoolExecutor(2) as pool, np.errstate(divide="raise"):
        futures = [pool.submit(inverse, value=each) for each in (1, 0, 4)]
        return [
            pool.submit(doubled, array).result() is array,
            list(pool.map(pow, [2, 3], [3, 2, 1])),
            sorted(repr(each.exception()) for each in as_completed(futures)),
            len(wait(futures).done),
            pool.submit(lambda: pool.submit(abs, -1).result()).result(),
            pool.submit(np.geterr).result()["divide"],
            raised(list, pool.map(inverse, [1, 0])),
            pool.shutdown() or raised(pool.submit, abs, 1),
        ]


def case_process_executor(path):
    array = np.ones(2)
    with ProcessPoolExecutor(2, initializer=set_gain, initargs=[3]) as pool:
        results = [
            pool.submit(doubled, array).result().tolist(),
            list(pool.map(scaled, range(5), chunksize=2)),
            raised(pool.submit(inverse, 0).result),
            raised(pool.submit(lambda: 1).result),
        ]
    with ProcessPoolExecutor(1, initializer=inverse, initargs=[0]) as pool:
        results.append(raised(lambda: pool.submit(abs, 1).result()))
    return [*results, array.tolist(), GAIN, SEEN]


def case_pool(path):
    array, told = np.ones(2), []
    with multiprocessing.Pool(2, set_gain, [3]) as pool:
        items = pool.imap(inverse, [1, 0, 2])
        failed = pool.map_async(inverse, [1, 0], error_callback=lambda error: told.append("failed"))
        failed.wait()
        results = [
            pool.apply(doubled, [array]).tolist(),
            pool.map(scaled, range(20)),
            pool.map(scaled, []),
            pool.starmap(pow, [(2, 3), (3, 2)]),
            sorted(pool.imap_unordered(abs, [-2, 1], 2)),
            [next(items), raised(next, items), items.next(5)],
            pool.apply_async(int, ["11"], {"base": 2}, told.append).get(5),
            [failed.ready(), failed.successful(), raised(failed.get)],
        ]
    return [*results, told, raised(pool.map, abs, [1]), array.tolist(), GAIN, SEEN]


def case_a_pool_is_sized_by_the_cores(path):
    # A desktop with one core would refuse these.
    cores = os.cpu_count() if sys.platform == "emscripten" else 3
    with multiprocessing.Pool(cores - 1) as a, ProcessPoolExecutor(cores // 2) as b:
        results = [a.map(abs, [-1, 2]), list(b.map(abs, [-3]))]
    with ThreadPool(cores - 2) as pool:
        return [*results, pool.map(abs, [-4, 5])]


def case_a_process_has_its_own_random_streams(path):
    seeded(0)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        drawn = pool.map(seeded, [1, 2]), len(set(pool.map(unseeded, range(4), 1)))
    return [drawn, np.random.rand(), random.random()]


def case_thread_pool(path):
    array, seen = np.ones(2), []
    with ThreadPool(2) as pool, multiprocessing.dummy.Pool() as other:
        pool.map(doubled, [array])
        other.imap(seen.append, [1])
        other.close()
        other.join()
        return [array.tolist(), seen, pool.map(lambda x: x + 1, [1, 2])]


async def pipeline():
    queue, order = asyncio.Queue(1), []

    async def produce():
        for item in range(3):
            await queue.put(item)
            await asyncio.sleep(0.001)

    async def consume():
        for _ in range(3):
            order.append(await queue.get())

    async with asyncio.TaskGroup() as group:
        group.create_task(consume())
        group.create_task(produce())
    try:
        await asyncio.wait_for(asyncio.sleep(60), 0.01)
    except TimeoutError:
        order.append("late")
    return [*order, await asyncio.to_thread(abs, -5)]


def case_asyncio(path):
    ended = []

    async def forgotten():
        try:
            await asyncio.sleep(60)
        finally:
            ended.append(True)

    async def fail():
        _ = asyncio.create_task(forgotten())  # noqa: RUF006
        await asyncio.sleep(0.03)
        raise KeyError

    start = time.monotonic()
    results = [raised(asyncio.run, fail()), time.monotonic() - start >= 0.025, ended]
    with asyncio.Runner() as runner:
        results += [asyncio.run(pipeline()), runner.run(pipeline())]
    with closing(asyncio.new_event_loop()) as loop:
        return [*results, loop.run_until_complete(loop.create_task(pipeline()))]


def case_zoneinfo(path):
    moment = datetime(2025, 3, 30, 1, 30, tzinfo=ZoneInfo("UTC"))
    zones = ["Europe/Berlin", "Asia/Kolkata", "America/Argentina/Buenos_Aires"]
    times = [moment.astimezone(ZoneInfo(each)).isoformat() for each in zones]
    return [times, set(zones) < available_timezones(), raised(ZoneInfo, "Mars/Olympus")]


def case_a_map_reaches_its_file(path):
    m = open_memmap(path, "w+", "f4", (3,))
    m[:] = 7
    del m
    seen = [np.load(path).tolist()]
    m = np.load(path, mmap_mode="r+")
    m[0] = 1
    m.flush()
    seen.append(np.load(path).tolist())
    m[1] = 2
    seen.append(np.load(path).tolist())
    cycle = [m]
    cycle.append(cycle)
    m[2] = 3
    del m, cycle
    gc.collect()
    return [*seen, np.load(path).tolist()]


def case_maps_of_one_file_see_each_other(path):
    a = np.memmap(path, "u1", "w+", shape=4)
    b, tail = np.memmap(path, "u1", "r+"), np.memmap(path, "u1", "r+", offset=1, shape=2)
    reader, private = np.memmap(path, "u1", "r"), np.memmap(path, "u1", "c")
    private[3] = 9
    a[:2] = 5
    b[0] = 0
    tail[1] = 6
    with path.open("r+b") as file:
        file.seek(3)
        file.write(b"\4")
    seen = [each.tolist() for each in (a, b, tail, reader)]
    private.flush()
    del b, private, a, tail
    return [seen, list(path.read_bytes())]


def case_a_file_grows_and_shrinks_under_its_maps(path):
    small = np.memmap(path, "u1", "w+", shape=2)
    small[0] = 1
    large = np.memmap(path, "u1", "r+", shape=3 * 2**20)
    small[1], large[2], large[-1] = 2, 3, 4
    large.flush()
    small[0] = 5
    del large, small
    data = path.read_bytes()
    old = np.memmap(path, "u1", "r+", shape=8)
    old[:] = 8
    new = np.memmap(path, "u1", "w+", shape=4)
    new[0] = 1
    del new, old
    return [len(data), list(data[:4] + data[-1:]), list(path.read_bytes())]


class Log:
    def __init__(self, path):
        with path.open("r+b") as file:
            self.map, self.cycle = mmap.mmap(file.fileno(), 0), self

    def __del__(self):
        self.map.write(b"end")


def case_a_finalizer_can_still_write_to_its_map(path):
    path.write_bytes(b"....")
    Log(path)
    gc.collect()
    return path.read_text()


def case_mmap_itself(path):
    path.write_bytes(bytes(2 * 65536))
    with path.open("r+b") as file:
        m = mmap.mmap(file.fileno(), 0)
    # This file now has the number that the first one had.
    with path.with_name("other").open("w+b") as other, m:
        m.write(b"abc")
        m[65536] = 1
        m.flush(65536, 1)
        found = [m.find(b"c"), m.size(), raised(m.flush, 0, 2**20), isinstance(m, mmap.mmap)]
        m.close()
        found += [other.read().decode(), raised(m.flush)]
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as m:
        found += [raised(m.write, b"x"), raised(mmap.mmap, file.fileno(), 0), m[:3].decode()]
        found += [raised(lambda: mmap.mmap(file.fileno(), 2**20, prot=mmap.PROT_READ)), m[65536]]
    with mmap.mmap(-1, 4) as m:
        return [*found, m.write(b"ab"), m.flush()]


def run(name):
    with tempfile.TemporaryDirectory() as folder:
        return json.dumps(globals()[name](Path(folder, "file.npy")))


CASES = [name for name in list(globals()) if name.startswith("case_")]

if __name__ == "__main__":
    print(json.dumps({name: json.loads(run(name)) for name in CASES}))
