"""The Python client for Upperhand.

The service's wheel carries this same package as `upperhand.client`, so imports stay relative.
"""

from .clients import AsyncClient, Client
from .errors import Unavailable, UpperhandError
from .results import Decision, Receipt

__all__ = ["AsyncClient", "Client", "Decision", "Receipt", "Unavailable", "UpperhandError"]
