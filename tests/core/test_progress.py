import threading

from compsuite.core import progress


def test_a_loop_that_was_left_may_be_collected_during_an_update(monkeypatch):
    monkeypatch.setattr(progress, "_lock", type(progress._lock)())
    monkeypatch.setattr(progress, "_sink", lambda label, done, total: label == "other" and left.close())
    next(left := progress.track([1, 2], "left"))
    thread = threading.Thread(target=progress.update, args=("other", 0, 1), daemon=True)
    thread.start()
    thread.join(10)
    assert not thread.is_alive()
