import subprocess
import sys
import sysconfig
import zipfile
from fnmatch import fnmatch
from pathlib import Path

import pytest

from croupier.launch import libraries

HOLD = "def choose(turn): return turn.legal[-1]\n"
BROKEN = "raise SystemExit('a library replaced one that the SDK needs')"
RIVALS = {"x": "random", "y": "random"}


def wheel(folder, files):
    """Write the wheel of a package `plan`."""
    about = {
        "plan-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: plan\nVersion: 1\n",
        "plan-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "plan-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(Path(folder, "plan-1-py3-none-any.whl"), "w") as archive:
        for name, text in (files | about).items():
            archive.writestr(name, text)


def absences(result):
    return {each["bot"]: each["reason"] for each in result["absent"]}


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["off", "required"])
def test_requirements_are_installed_with_a_python_that_has_no_pip(
    croupier, league, write, require, sandbox
):
    require("bwrap")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    [packages] = Path("env").glob("[lL]ib/**/site-packages")
    ours = sysconfig.get_path("purelib")
    for path in Path(ours).iterdir():
        if not path.name.startswith("pip"):
            (packages / path.name).symlink_to(path)
    write(packages / "pinned.py", "VERSION = 'the league'")
    write("ada/bot.py", "import pinned\nassert pinned.VERSION == 1\nfrom plan import choose")
    write("ada/requirements.txt", "--no-index\n-f .\nplan==1\ncroupier==0.1\nprotobuf==3.0")
    clashes = ["json.py", "grpc/__init__.py", "google/__init__.py", "typing_extensions.py"]
    wheel("ada", {"plan.py": HOLD, "pinned.py": "VERSION = 1"} | dict.fromkeys(clashes, BROKEN))
    write("bo/bot.py", "import plan")
    for name, source in [("needs", "import absent"), ("spares", HOLD)]:
        write(f"{name}/bot.py", source), write(f"{name}/requirements.txt", "--no-index\nabsent")
    bots = RIVALS | {name: name for name in ("ada", "bo", "needs", "spares")}
    keys = {"python": "env", "sandbox": sandbox, "toolchains": [ours]}
    before = absences(croupier.json("league", "run", league(bots, **keys)))
    assert set(before) == {"ada", "bo", "needs"}
    assert "requirements.txt was not installed, which only a league with" in before["needs"]

    result = croupier.json("league", "run", league(bots, build_network=True, **keys))
    assert set(after := absences(result)) == {"bo", "needs"}
    assert "not installed, because pip failed: No matching distribution" in after["needs"]
    assert [row["faults"] for row in result["games"][0]["standings"]] == [0] * 4
    assert not Path("ada", libraries.LIBRARIES).exists()


def test_a_missing_module_is_told_what_to_do_at_start_and_in_play(croupier, league, write):
    write("early/bot.py", "import absent"), write("early/requirements.txt", "absent")
    write("late.py", "def choose(turn): import absent")
    result = croupier.json("league", "run", league(RIVALS | {"early": "early", "late": "late.py"}))
    assert "requirements.txt was not installed" in absences(result)["early"]
    assert "build_network = true" in absences(result)["early"]
    [fault, *_] = [fault for match in croupier.exported() for fault in match.get("faults", [])]
    assert "it is not installed; hand in a folder that holds it" in fault["detail"]


def test_a_python_that_cannot_run_pip_says_so(write):
    write("requirements.txt", "--no-index\nplan")
    bare = "import sysconfig as s; s.get_path = s.get_config_var = lambda _: 'none'"
    run = f"{bare}; import runpy; runpy.run_path({libraries.__file__!r}, run_name='__main__')"
    done = subprocess.run([sys.executable, "-S", "-c", run], capture_output=True, text=True)
    assert "has neither pip nor ensurepip" in done.stderr
    assert not libraries.is_installed(Path())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_pip_freeze_writes_is_read_without_croupier_itself(encoding):
    ours = [
        *("Croupier==0.2", "croupier[dask] @ file:///C:/x", "grpcio==1.0 \\", "  --hash=sha256:0"),
        *("-e git+https://x.test/c.git@1#egg=croupier", "git+https://x.test/a/croupier.git@main"),
        *("-e c:\\code\\croupier", "../croupier-0.2-py3-none-any.whl", "# A comment"),
    ]
    theirs = ["numpy==2  # fast", "croupier-chess", "grpcio-status", "-e ."]
    content = "\r\n".join(ours + theirs).encode(encoding)
    assert libraries._wanted_lines(content) == ["numpy==2", "croupier-chess", "grpcio-status", "."]


def test_every_library_that_the_sdk_imports_is_protected():
    script = """if True:
        import sys
        before = set(sys.modules)
        import croupier.sdk.__main__, croupier.sdk.lines
        new = [sys.modules[name] for name in sys.modules.keys() - before]
        print(*{m.__spec__.name for m in new if getattr(m, "__file__", None) and m.__spec__})
    """
    names = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    outside = [name for name in names if name.split(".")[0] not in sys.stdlib_module_names]
    protected = [path.removesuffix(".py").replace("/", ".") for path in libraries._SDK_PATHS]
    assert "grpc" in outside
    for name in [name for name in outside if not name.startswith("_sysconfig")]:
        assert any(fnmatch(f"{name}.", f"{p}.*") for p in protected)
