cimport cython
cimport numpy as cnp
import numpy as np

cnp.import_array()
INDEX = np.intp


@cython.boundscheck(False)
def weighted(
    const cnp.intp_t[:] order,
    cnp.intp_t[:] counts,
):
    return sum([(i + 1) * order[i] * counts[i] for i in range(len(order))])


def increment(cnp.intp_t[:] values):
    for i in range(len(values)):
        values[i] += 1


def count_then_take(calls, values):
    calls.append(1)
    cdef cnp.intp_t[:] view = values
    return view[0]


def order_inside(x):
    cdef cnp.intp_t[:] order = np.argsort(x), zeros = np.zeros(2, dtype=int)
    cdef cnp.intp_t[:] ones = np.ones(2, INDEX)
    return list(order) + list(zeros) + list(ones)


def as_intp(values):
    cdef cnp.ndarray array = cnp.PyArray_FROM_OTF(values, cnp.NPY_INTP, cnp.NPY_ARRAY_IN_ARRAY)
    cdef cnp.ndarray order = cnp.PyArray_ArgSort(array, 0, cnp.NPY_QUICKSORT)
    return (<cnp.intp_t *> array.data)[1], (<cnp.intp_t *> order.data)[1]


cdef class Tree:
    """Reads through a bare pointer, as SciPy's trees do, so a wrong width raises nothing."""
    cdef cnp.ndarray indices

    def __init__(self, count):
        self.indices = np.arange(count, dtype=np.intp)

    def __getitem__(self, place):
        cdef cnp.ndarray order = np.argsort(-self.indices)
        return (<cnp.intp_t *> order.data)[place]

    @property
    def second(self):
        cdef cnp.ndarray copy = self.indices.astype(np.intp)
        return (<cnp.intp_t *> self.indices.data)[1], (<cnp.intp_t *> copy.data)[1]
