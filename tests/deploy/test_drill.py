import pytest

from benchmarks.drill.run import SHORT, run_drill


@pytest.mark.usefixtures("nginx")
@pytest.mark.timeout(400)
def test_no_run_is_lost_amid_faults():
    report = run_drill(seed=1, size=SHORT)
    assert report.problems == []
    assert report.counts["write transactions frozen open"]
    assert report.counts["runs continued by a later attempt"]
    assert report.counts["greedy checks"]
    assert report.counts["succeeded"] > report.counts["failed"]
