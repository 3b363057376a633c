import pytest


@pytest.fixture
def draws_curves():
    return False


@pytest.fixture(autouse=True)
def blank_curves(draws_curves, monkeypatch):
    """The picture of the curve takes longer than a tiny run does."""
    pytest.importorskip("torch")
    if not draws_curves:
        monkeypatch.setattr("ttr_sim._training.folder._picture", lambda *_: b"")
