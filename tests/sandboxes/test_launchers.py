"""Choosing and setting up a sandbox, and what is said when that fails."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from harness import Environment, UsageError
from harness.sandboxes import (
    ApptainerLauncher,
    AutoLauncher,
    DockerLauncher,
    NamespaceLauncher,
    UnconfinedLauncher,
    host_python,
    inside,
    namespace,
)
from tests.sandboxes.conftest import refusal
from tests.sandboxes.programs import value

NOBODY = 65534


@pytest.fixture
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")


def test_a_missing_engine_is_explained(no_engine):
    with pytest.raises(UsageError, match=r"No Docker engine answers.*sandbox=namespace"):
        DockerLauncher().check()


@pytest.mark.parametrize("launcher", ["docker"], indirect=True, scope="package")
def test_auto_prefers_docker(launcher):
    assert AutoLauncher().check() == launcher().check()


@pytest.mark.parametrize("launcher", ["namespace"], indirect=True, scope="package")
def test_auto_takes_namespaces_without_an_engine(launcher, no_engine):
    assert AutoLauncher().check() == launcher().check()


@pytest.mark.parametrize("launcher", ["apptainer"], indirect=True, scope="package")
async def test_auto_takes_apptainer_on_an_old_kernel(launcher, no_engine, monkeypatch):
    monkeypatch.setattr("platform.release", lambda: "4.18.0-553.el8_10.x86_64")
    async with AutoLauncher().open(Environment()) as sandbox:
        assert (sandbox.name, await value(sandbox, "result = 1")) == ("apptainer", 1)


@pytest.mark.parametrize("choice", [AutoLauncher, ApptainerLauncher])
def test_a_cluster_without_a_sandbox_is_told_what_to_load(choice, no_engine, monkeypatch, tmp_path):
    monkeypatch.setattr("platform.release", lambda: "4.18.0-553.el8_10.x86_64")
    monkeypatch.setattr("platform.system", lambda: "Linux")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="module load apptainer"):
        choice().check()


@pytest.mark.parametrize(("component", "limited"), [("Engine", True), ("Podman Engine", False)])
def test_only_podman_is_spared_the_option_that_it_refuses(component, limited):
    from harness.sandboxes.containers import file_systems
    from harness.sandboxes.podman import is_podman

    options = file_systems(is_podman({"Components": [{"Name": component}]}))["/sessions/0"]
    assert ("nr_inodes=16384" in options, "size=256m" in options) == (limited, True)


def test_auto_never_goes_unconfined(no_engine, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    with pytest.raises(UsageError, match="Docker Desktop"):
        AutoLauncher().check()


@pytest.mark.parametrize(("switch", "fix"), [("1", "apparmor_restrict_unprivileged_userns=0"), ("0", "max_user_name")])
@pytest.mark.parametrize("launcher", ["namespace"], indirect=True, scope="package")
async def test_refused_namespaces_are_explained(launcher, switch, fix, monkeypatch, tmp_path):
    (tmp_path / "switch").write_text(switch)
    monkeypatch.setattr(namespace, "APPARMOR_SWITCH", tmp_path / "switch")
    monkeypatch.setattr(namespace, "_enter", lambda *_: ["-c", "raise PermissionError"])
    with pytest.raises(UsageError, match=fix):
        async with NamespaceLauncher().open(Environment()):
            pass


@pytest.mark.parametrize(
    ("environment", "complaint"),
    [
        (Environment("absent"), "use base or ds1000"),
        (Environment(files=(("../out", Path(__file__)),)), "give a relative name"),
        (Environment(files=(("name", Path(__file__).with_name("absent")),)), "does not exist"),
    ],
)
async def test_a_bad_environment_is_refused(environment, complaint):
    with pytest.raises(UsageError, match=complaint):
        async with UnconfinedLauncher().open(environment):
            pass


@pytest.mark.parametrize("launcher", ["namespace", "apptainer"], indirect=True, scope="package")
async def test_python_keeps_the_libraries_that_a_cluster_module_gives_it(launcher, tmp_path, monkeypatch):
    import ctypes  # noqa: F401

    if not (loaded := re.search(r"/usr/\S*/(libffi\.so\.\d+)\S*", Path("/proc/self/maps").read_text())):
        pytest.skip("this Python does not use the system's libffi")
    shutil.copy(loaded[0], tmp_path / loaded[1])
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    monkeypatch.setattr(host_python, "_linked_libraries", host_python._linked_libraries.__wrapped__)
    async with launcher().open(Environment()) as sandbox:
        assert f"/python/linked/{loaded[1]}" in await value(sandbox, "result = open('/proc/self/maps').read()")


async def test_pinned_libraries_are_installed_once(tmp_path, monkeypatch, capsys):
    (source := tmp_path / "source").mkdir()
    (source / "worker").symlink_to(inside.SOURCE / "worker")
    (source / "requirements").mkdir()
    (source / "requirements/tiny.txt").write_text(f"--no-index\n--find-links {tmp_path}\ntiny==1\n")
    monkeypatch.setattr(inside, "SOURCE", source)
    monkeypatch.setattr("harness.sandboxes.packages.cache_dir", lambda: tmp_path)

    async def use():
        async with UnconfinedLauncher().open(Environment("tiny")) as sandbox:
            return await value(sandbox, "import tiny; result = tiny.NUMBER")

    with pytest.raises(UsageError, match=r"would not install.*tiny==1.*sandbox=docker"):
        await use()
    with zipfile.ZipFile(tmp_path / "tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "NUMBER = 7")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    capsys.readouterr()
    assert await asyncio.gather(use(), use()) == [7, 7]
    assert capsys.readouterr().err.count("Installing") == 1


@pytest.mark.parametrize("name", ["namespace", "apptainer"])
def test_a_user_who_is_not_root_is_isolated_too(name):
    if os.geteuid() != 0 or refusal(name):
        pytest.skip(f"needs root, to become another user, and sandbox={name}")
    as_nobody = {
        "user": NOBODY,
        "group": NOBODY,
        "extra_groups": [],
        "cwd": Path(__file__).parents[2],
        "env": {"PYTHONPATH": os.pathsep.join(sys.path), "PATH": os.environ["PATH"]},
        "capture_output": True,
        "text": True,
    }
    # The interpreter may lie in root's home, in which case the system's will do.
    for python in (sys.executable, f"/usr/bin/python3.{sys.version_info.minor}"):
        if subprocess.run(["env", python, "-c", "import harness, pytest"], **as_nobody).returncode == 0:
            break
    else:
        pytest.skip("another user cannot read this checkout or its Python")
    options = ["-p", "no:cacheprovider", "-k", name]
    suites = ["tests/sandboxes/test_isolation.py"] + ["tests/sandboxes/test_apptainer.py"] * (name == "apptainer")
    done = subprocess.run([python, "-m", "pytest", *suites, *options], **as_nobody)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "skipped" not in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["docker", "namespace", "apptainer"], indirect=True, scope="package")
async def test_the_seven_libraries_of_ds1000_work_after_a_fork(launcher):
    source = """
        import matplotlib.pyplot as plt, numpy, pandas, scipy.stats, sklearn.linear_model, tensorflow as tf, torch
        import gensim, seaborn, statsmodels, xgboost, yaml
        seaborn.lineplot(x=[1, 2], y=[1, 2]); plt.savefig("plot.png")
        result = [
            numpy.__version__,
            len(pandas.DataFrame({"a": [1]}).append({"a": 2}, ignore_index=True)),
            scipy.stats.norm.cdf(0),
            round(sklearn.linear_model.LinearRegression().fit([[0], [1]], [0, 3]).coef_[0]),
            (torch.ones(300, 300) @ torch.ones(300, 300))[0, 0].item(),
            float(tf.matmul(tf.ones((300, 300)), tf.ones((300, 300)))[0, 0]),
            os.listdir(),
        ]
    """
    preload = ("matplotlib.pyplot", "pandas", "scipy.stats", "sklearn.linear_model", "tensorflow", "torch")
    async with launcher().open(Environment("ds1000")) as sandbox:
        for _ in range(2):
            *numbers, files = await value(sandbox, source, preload=preload)
            assert numbers == ["1.26.4", 2, 0.5, 3, 300, 300]
            assert "plot.png" in files
