from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba

from dtcore.kernels.jit import CACHE_FOLDER, kernel


def twice(number):
    return 2 * number


def test_kernels_made_on_several_threads_are_all_cached_in_our_folder():
    before = numba.config.CACHE_DIR
    with ThreadPoolExecutor(4) as pool:
        made = list(pool.map(kernel, [twice] * 60))
    assert {Path(one.stats.cache_path).parent for one in made} == {CACHE_FOLDER}
    assert before == numba.config.CACHE_DIR
