import os

import pytest


@pytest.fixture(autouse=True)
def _clean_environment(monkeypatch, tmp_path):
    """Keeps the user's settings out of the tests, and shrunk scenarios out of their folders."""
    for name in [it for it in os.environ if it.startswith("SHAKEDOWN_")]:
        if name != "SHAKEDOWN_REFERENCE":
            monkeypatch.delenv(name)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
