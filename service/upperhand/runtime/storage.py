"""Getting a store that is fit to use: the Redis that was named, or else the private one."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from msgspec.structs import replace

from upperhand.runtime.errors import CannotStart
from upperhand.runtime.private_redis import private_redis
from upperhand.settings import Settings
from upperhand.store.connect import BadUrl, open_store, without_secrets
from upperhand.store.failures import StoreUnavailable
from upperhand.store.health import Unfit, info, preflight

log = logging.getLogger(__name__)

CHECK_SECONDS = 3.0


@contextmanager
def storage(settings: Settings) -> Iterator[Settings]:
    """Yields the settings, with the URL of a Redis that has been checked."""
    if settings.wait_replicas and not settings.redis_url:
        raise CannotStart("--wait-replicas needs --redis-url: the private Redis has no replica.")
    with ExitStack() as stack:
        url = settings.redis_url or stack.enter_context(private_redis(settings.folder))
        yield replace(settings, redis_url=_checked(settings, url))


def _checked(settings: Settings, url: str) -> str:
    try:
        store = open_store(replace(settings, redis_url=url, store_timeout=CHECK_SECONDS))
        store.link.quiet = True
        scheme, _, rest = url.partition("://")
        if (
            scheme in ("redis", "rediss")
            and info(store.link, "cluster")[0].get("cluster_enabled") == "1"
        ):
            return _checked(settings, f"{scheme}+cluster://{rest}")
        for loss in preflight(store):
            log.warning(loss)
    except (BadUrl, TypeError) as error:  # An unknown option shows only on connecting.
        raise CannotStart(f"The Redis URL is not valid: {error}.") from None
    except StoreUnavailable as error:
        cause = " ".join(error.cause.split())
        raise CannotStart(f"Cannot use Redis at {without_secrets(url)}: {cause}") from None
    except Unfit as error:
        raise CannotStart(str(error)) from None
    return url
