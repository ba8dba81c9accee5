"""A function pickled for a Dask cluster, less the data in it, which goes there only once."""

import math
import pickle
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from typing import Any, NamedTuple

import cloudpickle
from distributed.comm.core import CommClosedError

from featsift.checkpoint.facts import data_facts
from featsift.checkpoint.fingerprints import digest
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

    @property
    def is_there(self) -> bool:
        return self.future is not None and self.future.status == "finished"


class Place(NamedTuple):
    shipment: Shipment
    position: int


class Parcel(NamedTuple):
    """The arguments of `unpack`; Dask replaces each future by its crate."""

    pickled: bytes
    crates: list[Any]


@dataclass(eq=False)
class Depot:
    """What the cluster has of one run's data."""

    client: Any
    _by_id: dict[int, tuple[weakref.ref[Any], Place]] = field(default_factory=dict)
    #: The last table sent, by its content: the searches inside a tuning each build theirs anew.
    _by_content: dict[str, Place] = field(default_factory=dict)

    def pack(self, function: Any) -> Parcel:
        """Send the data that `function` refers to, unless the cluster still has it."""
        self._by_id = {
            key: (reference, place)
            for key, (reference, place) in self._by_id.items()
            if reference() is not None and place.shipment.is_there
        }
        self._by_content = {key: at for key, at in self._by_content.items() if at.shipment.is_there}
        crate, fresh = Crate([]), Shipment()
        packer = _Packer(file := BytesIO(), partial(self._place, crate, fresh))
        packer.dump(function)
        if crate.objects:
            fresh.future = self._send(crate)
        return Parcel(file.getvalue(), [shipment.future for shipment in packer.used])

    def _place(self, crate: Crate, fresh: Shipment, value: Any) -> Place:
        """Where the cluster has this value; if nowhere, it goes into `crate`."""
        if (known := self._by_id.get(id(value))) and known[0]() is value:
            return known[1]
        place = Place(fresh, len(crate.objects))
        if isinstance(value, Dataset):
            content = digest(data_facts(value), value.task, type(value.table.native))
            place = self._by_content.get(content, place)
            self._by_content = {content: place}
        if place == (fresh, len(crate.objects)):
            crate.objects.append(value)
        self._by_id[id(value)] = weakref.ref(value), place
        return place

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
    """Writes an address in place of data: the number of a shipment in `used`, and a position."""

    def __init__(self, file: BytesIO, locate: Callable[[Any], Place]) -> None:
        super().__init__(file)
        self.locate = locate
        self.used: dict[Shipment, int] = {}

    def persistent_id(self, value: Any) -> tuple[int, int] | None:
        if not _is_data(value):
            return None
        shipment, position = self.locate(value)
        return self.used.setdefault(shipment, len(self.used)), position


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
