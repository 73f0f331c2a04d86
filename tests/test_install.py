"""The quick part of `scripts/check_install.py`, with the dependencies that are already here."""

import re
import sys
import tomllib
import zipfile

import pytest

from booknlp_lite import __version__
from booknlp_lite.files.names import file_stems
from scripts.check_install import AWKWARD, ROOT, call, read_only, run_main_job


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The wheel, unpacked."""
    folder = tmp_path_factory.mktemp("install")
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / AWKWARD)
    return folder / AWKWARD


def test_the_wheel_runs_the_main_job(site, tmp_path):
    run_main_job([sys.executable, "-m", "booknlp_lite"], site / "booknlp_lite", tmp_path, site)
    assert (site / "booknlp_lite" / "py.typed").is_file()


def test_spacy_finds_the_component_without_loading_the_model(site):
    script = (
        "import sys, spacy; spacy.blank('en').add_pipe('booknlp_lite'); "
        "print(sorted({'pyarrow', 'onnxruntime'} & set(sys.modules)))"
    )
    # Without torch, which spaCy would spend seconds importing.
    hidden = "import sys; sys.modules['torch'] = None; "
    assert call(sys.executable, "-c", hidden + script, cwd=site).strip() == "[]"


def test_windows_allows_every_file_of_the_package(site):
    names = {path.name for path in site.rglob("*")}
    assert file_stems(names) == {name: name for name in names}


def test_a_write_into_the_install_is_noticed(tmp_path):
    with pytest.raises((RuntimeError, PermissionError)), read_only(tmp_path):
        (tmp_path / "cache").write_bytes(b"")


def test_the_citation_names_this_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    cited = re.search(r"^version: (.*)", (ROOT / "CITATION.cff").read_text("utf-8"), re.MULTILINE)[1]
    assert cited == project["version"] == __version__
