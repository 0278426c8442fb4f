"""As much of ONNX Runtime as cudamedic's tests use. Like the real one, it falls back to the CPU with a line in its log."""

import ctypes
import sys
from pathlib import Path
from types import SimpleNamespace

from . import _driver


def disable_telemetry_events():
    pass


def get_available_providers():
    return ["CUDAExecutionProvider", "CPUExecutionProvider"]


def preload_dlls():
    for library in Path(__file__).parent.parent.glob("nvidia/*/lib/*"):
        ctypes.CDLL(str(library))


class InferenceSession:
    def __init__(self, model, providers):
        self.convolves = b"Conv" in model
        self.providers = get_available_providers()
        try:
            library = _driver.Library(Path(__file__).parent / "capi", "libonnxruntime_providers_cuda.so")
            library.load(providers[0][1]["device_id"])
        except OSError as error:
            print(f"Failed to load library libonnxruntime_providers_cuda.so with error: {error}", file=sys.stderr)
            del self.providers[0]

    def get_providers(self):
        return self.providers

    def disable_fallback(self):
        pass

    def run(self, outputs, inputs):
        x, y = inputs["x"], inputs["y"]
        result = [_convolve(x[0], weights) for weights in y] if self.convolves else [a * b for a, b in zip(x, y)]
        return [SimpleNamespace(tolist=lambda: result)]


def _convolve(image, weights):
    size = len(weights[0])
    taps = [(channel, i, j) for channel in range(len(image)) for i in range(size) for j in range(size)]
    places = range(len(image[0]) - size + 1)
    return [
        sum(image[c][top + i][left + j] * weights[c][i][j] for c, i, j in taps) for top in places for left in places
    ]
