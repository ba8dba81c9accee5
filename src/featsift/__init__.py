"""Which columns to keep, and what dropping the rest costs."""

import lazy_loader

__version__ = "0.1.0"

# The names of __init__.pyi load on first use, so `featsift --help` does not wait for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
