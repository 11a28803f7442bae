from scotoma.inference import progress


def test_the_estimate_follows_the_pace_since_the_model_loaded(monkeypatch):
    now = 1000.0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    run = progress.Progress("run", planned=100, done=40)  # from the cache
    run.estimate()
    assert run.seconds_left is None
    run.start_clock()
    now += 20
    run.done += 10
    run.estimate()
    assert run.seconds_left == 100
    now += 5
    assert run.seconds_left == 95
