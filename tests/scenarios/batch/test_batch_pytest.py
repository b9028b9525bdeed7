"""Stories as pytest's tests."""

from tales import RUMOUR, by_seed, pytest_in, write


def test_each_expectation_is_a_test_and_a_broken_file_hides_none(tmp_path):
    write(tmp_path, "rumour.story.yaml", RUMOUR.replace("0.25", "0"))
    write(tmp_path, "broken.story.yaml", "characters: [ada]\nticks: many\n")
    write(tmp_path, "bare.story.yaml", "characters: [ada]\n")
    write(tmp_path, "uncollected.yaml", RUMOUR)
    by_seed(tmp_path, _1="1 / 0").rename(tmp_path / "erring.story.yaml")
    output = pytest_in(tmp_path, "-rA", "--evenfall-seeds", "2", "--evenfall-jobs", "1").stdout
    for expected in (
        "PASSED rumour.story.yaml::Ada knows",
        "PASSED bare.story.yaml::every run reaches its end",
        "FAILED rumour.story.yaml::Bo hears",
        "rumour.story.yaml:17: Failed in 2 of 2 runs",
        "evenfall run rumour.story.yaml --seed 0",
        "broken.story.yaml:2: ticks",
        "evenfall run erring.story.yaml --seed 1",
        "3 failed, 2 passed",
    ):
        assert expected in output


def test_a_project_without_stories_loads_none_of_the_runtime(tmp_path):
    code = """
        import sys

        def test_modules():
            ours = {name.rpartition(".")[2] for name in sys.modules if name.startswith("evenfall")}
            assert ours == {"evenfall", "scenarios", "batch", "pytest_plugin"}
    """
    write(tmp_path, "test_it.py", code)
    done = pytest_in(tmp_path)
    assert done.returncode == 0, done.stdout
