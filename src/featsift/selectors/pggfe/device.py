"""Where the losses of a training step are computed."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from featsift.arrays import FloatArray, Matrix
from featsift.data.blocks import dense
from featsift.extras import import_optional


@dataclass(frozen=True)
class Device:
    """An Array API namespace and one of its devices; without a namespace, arrays stay put."""

    xp: Any = None
    place: Any = None
    host: Any = None

    @classmethod
    def named(cls, device: Any) -> "Device":
        """NumPy for "cpu"; PyTorch for any other name, and for any `torch.device`."""
        if isinstance(device, str) and device == "cpu":
            return cls()
        import_optional("torch", f"device={device!r}")
        xp = import_module("array_api_compat.torch")
        try:
            return cls(xp, xp.zeros(1, device=device).device, "cpu")
        except (AssertionError, RuntimeError, TypeError) as error:
            cause = str(error).splitlines()[0]
            raise ValueError(
                f"device={device!r} is not one that PyTorch can use: {cause}"
            ) from None

    def send(self, block: Matrix) -> Any:
        if self.xp is None:
            return block
        values = dense(block)
        return self.xp.asarray(np.ascontiguousarray(values, np.float32), device=self.place)

    def fetch(self, array: Any) -> FloatArray:
        return array if self.xp is None else np.asarray(self.xp.asarray(array, device=self.host))
