import sys

from ttr_sim._support import progress


def test_a_log_gets_lines_in_place_of_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    with progress.progress_bar(3000) as advance:
        advance(1000)
        advance(2000)
    assert capsys.readouterr().err == "1,000 of 3,000 games\n3,000 of 3,000 games\n"
