"""A function pickled for a Dask cluster, less the data in it, which goes there only once."""

import math
import pickle
import weakref
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from typing import Any, NamedTuple, TypeAlias

import cloudpickle
from distributed.comm import CommClosedError

from featsift.data.dataset import Dataset

#: An array or a table of fewer cells is not worth keeping on the workers.
_MIN_CELLS = 256
#: A cluster may be without workers while it restarts them or waits for machines.
_SECONDS_FOR_A_WORKER = 600


@dataclass(eq=False)
class Crate:
    """Objects that are pickled together, so that what they share is sent once."""

    objects: list[Any]


@dataclass(eq=False)
class Shipment:
    """A crate on the cluster, which frees it once nothing here refers to this."""

    future: Any = None


#: By an object's id: the object, its shipment, and its place in the crate.
_Places: TypeAlias = dict[int, tuple[weakref.ref[Any], Shipment, int]]


class Parcel(NamedTuple):
    """The arguments of `unpack`; Dask replaces each future by its crate."""

    pickled: bytes
    crates: list[Any]


@dataclass(eq=False)
class Depot:
    """What the cluster already has of one fit's data."""

    client: Any
    _sent: _Places = field(default_factory=dict)

    def pack(self, function: Any) -> Parcel:
        """Send the data that `function` refers to, unless the cluster still has it."""
        self._sent = {
            key: (reference, shipment, place)
            for key, (reference, shipment, place) in self._sent.items()
            if reference() is not None and shipment.future.status == "finished"
        }
        packer = _Packer(file := BytesIO(), dict(self._sent))
        packer.dump(function)
        if packer.crate.objects:
            packer.fresh.future = self._send(packer.crate)
        self._sent = packer.sent
        return Parcel(file.getvalue(), [shipment.future for shipment in packer.used])

    def _send(self, crate: Crate) -> Any:
        send = partial(
            self.client.scatter, [crate], broadcast=True, hash=False, timeout=_SECONDS_FOR_A_WORKER
        )
        try:
            return send()[0]
        except CommClosedError:  # A worker died as it received them.
            return send()[0]


def unpack(pickled: bytes, crates: list[Crate]) -> Any:
    return _Unpacker(pickled, crates).load()


class _Packer(cloudpickle.Pickler):
    """Writes an address in place of data, and gathers the data that has none yet in `crate`."""

    def __init__(self, file: BytesIO, sent: _Places) -> None:
        super().__init__(file)
        self.sent, self.crate, self.fresh = sent, Crate([]), Shipment()
        self.used: dict[Shipment, int] = {}

    def persistent_id(self, value: Any) -> tuple[int, int] | None:
        if not _is_data(value):
            return None
        if id(value) not in self.sent or self.sent[id(value)][0]() is not value:
            self.sent[id(value)] = weakref.ref(value), self.fresh, len(self.crate.objects)
            self.crate.objects.append(value)
        _, shipment, place = self.sent[id(value)]
        return self.used.setdefault(shipment, len(self.used)), place


class _Unpacker(pickle.Unpickler):
    def __init__(self, pickled: bytes, crates: list[Crate]) -> None:
        super().__init__(BytesIO(pickled))
        self.crates = crates

    def persistent_load(self, address: tuple[int, int]) -> Any:
        return self.crates[address[0]].objects[address[1]]


def _is_data(value: Any) -> bool:
    if not hasattr(type(value), "shape"):
        return isinstance(value, Dataset)
    shape = value.shape
    is_known = isinstance(shape, tuple) and all(isinstance(length, int) for length in shape)
    return is_known and math.prod(shape) >= _MIN_CELLS
