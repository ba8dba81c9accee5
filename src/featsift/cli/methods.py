"""The names that `--method` takes."""

from typing import Any

import featsift
from featsift.parameters import check_choice

#: Name -> the public class, and the parameters that the name implies.
METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    "pggfe": ("PGGFE", {}),
}


def build_selector(method: str, **parameters: Any) -> Any:
    """The selector that `--method` names."""
    check_choice("--method", method, METHODS)
    class_name, implied = METHODS[method]
    return getattr(featsift, class_name)(**implied, **parameters)
