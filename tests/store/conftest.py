import pytest

from upperhand.store import scripts


@pytest.fixture(scope="module", autouse=True)
def _movable_clock():
    """Lets `Rig.wait` put an experiment's clock forward. The scripts are otherwise real."""
    real, line = scripts._read, "local clock = command('TIME')\n"
    assert line in real("shared/state")
    skewed = line + "clock[1] = clock[1] + (command('GET', 'skew:' .. STATE) or 0)\n"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scripts, "_read", lambda path: real(path).replace(line, skewed))
        scripts.script.cache_clear()
        yield
    scripts.script.cache_clear()
