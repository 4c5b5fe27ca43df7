import importlib.util
from contextlib import chdir
from pathlib import Path

import pytest

spec = importlib.util.spec_from_file_location("fuzz", Path(__file__).parents[2] / "scripts/fuzz.py")
fuzz = importlib.util.module_from_spec(spec)
spec.loader.exec_module(fuzz)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("fuzz")):
        return fuzz.Targets(), folder


@pytest.mark.parametrize("name", fuzz.NAMES)
def test_each_target_takes_its_seeds_whole_and_cut(prepared, name):
    targets, folder = prepared
    assert targets.seeds[name]
    with chdir(folder):
        for seed in targets.seeds[name]:
            for size in (len(seed), len(seed) // 2, 1):
                getattr(targets, name)(seed[:size])
