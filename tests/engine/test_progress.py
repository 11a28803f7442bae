from scotoma.engine import progress


def test_the_estimate_follows_the_pace_since_the_model_loaded(monkeypatch):
    now = 1000.0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    run = progress.Progress("run", items=100, done=30)
    run.advance(10)  # from the cache
    assert run.seconds_left is None
    run.start_clock()
    now += 20
    run.advance(10)
    assert run.seconds_left == 100
    now += 5
    assert run.seconds_left == 95
