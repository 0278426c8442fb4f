"""As much of TensorFlow as cudamedic's tests use. Like the real one, it needs cuDNN only for a convolution, and
libdevice only for a function that XLA compiles."""

import contextlib
import ctypes
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from . import _driver


class Tensor:
    backing_device = "/job:localhost/replica:0/task:0/device:GPU:0"

    def __init__(self, values):
        self.values = np.asarray(values, dtype="float32")

    def __mul__(self, other):
        return Tensor(self.values * other.values)

    def numpy(self):
        return self.values


def conv2d(image, filters, strides, padding):
    """The image is batch, rows, columns, channels; the filters are rows, columns, channels in, channels out."""
    assert (strides, padding) == (1, "VALID")
    try:
        ctypes.CDLL("libcudnn.so.9")
    except OSError as error:
        raise RuntimeError("DNN library initialization failed.") from error
    windows = np.lib.stride_tricks.sliding_window_view(image.values, filters.values.shape[:2], axis=(1, 2))
    return Tensor(np.einsum("brcnij,ijno->brco", windows, filters.values))


def function(body, jit_compile, autograph):
    if jit_compile and not Path(os.environ["CUDA_DIR"], "nvvm/libdevice/libdevice.10.bc").exists():
        raise RuntimeError("libdevice not found at ./libdevice.10.bc")
    return body


def transpose(tensor, order):
    return Tensor(tensor.values.transpose(order))


def sin(tensor):
    return Tensor(np.sin(tensor.values))


constant, device, nn = Tensor, contextlib.nullcontext, SimpleNamespace(conv2d=conv2d)
test = SimpleNamespace(is_built_with_cuda=lambda: True)
config = SimpleNamespace(
    list_physical_devices=lambda kind: [kind] * _driver.device_count(), set_soft_device_placement=lambda allowed: None
)
