"""Calls a cuBLAS, ours or NVIDIA's, on NumPy arrays whose last two axes are rows and columns."""

import ctypes
from ctypes import byref, c_size_t, c_void_p

import numpy


class Batch:
    """Matrices that go as an array of pointers."""

    def __init__(self, matrices):
        self.matrices = matrices


def succeeds(status):
    assert status == 0, f"status {status}"


def by_columns(array):
    return array.swapaxes(-1, -2) if array.ndim > 1 else array


class Library:
    def __init__(self, folder):
        self.driver = ctypes.CDLL("libcuda.so.1")
        context, self.handle = c_void_p(), c_void_p()
        succeeds(self.driver.cuInit(0))
        succeeds(self.driver.cuDevicePrimaryCtxRetain(byref(context), 0))
        succeeds(self.driver.cuCtxSetCurrent(context))
        self.cublas = ctypes.CDLL(f"{folder}/libcublas.so.13")
        succeeds(self.cublas.cublasCreate_v2(byref(self.handle)))

    def call(self, name, *arguments):
        """A NumPy scalar is passed on the host. Writable arrays come back."""
        uploads = []

        def uploaded(array):
            address, packed = c_void_p(), numpy.ascontiguousarray(by_columns(array))
            succeeds(self.driver.cuMemAlloc_v2(byref(address), c_size_t(packed.nbytes)))
            succeeds(self.driver.cuMemcpyHtoD_v2(address, packed.ctypes, c_size_t(packed.nbytes)))
            uploads.append((array, address))
            return address

        def passed(argument):
            if isinstance(argument, Batch):
                first, step = uploaded(argument.matrices).value, argument.matrices[0].nbytes
                return uploaded(first + step * numpy.arange(len(argument.matrices)))
            if isinstance(argument, numpy.generic):
                return numpy.array(argument).ctypes
            return uploaded(argument) if isinstance(argument, numpy.ndarray) else argument

        function = getattr(self.cublas, f"cublas{name}_v2", None) or self.cublas[f"cublas{name}"]
        succeeds(function(self.handle, *map(passed, arguments)))
        succeeds(self.driver.cuCtxSynchronize())
        for array, address in uploads:
            if array.flags.writeable:
                packed = numpy.empty(by_columns(array).shape, array.dtype)
                succeeds(
                    self.driver.cuMemcpyDtoH_v2(packed.ctypes, address, c_size_t(array.nbytes))
                )
                array[...] = by_columns(packed)
            succeeds(self.driver.cuMemFree_v2(address))
