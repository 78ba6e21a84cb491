"""Switching meaning on and off, and what happens without the libraries, the hub or a whole model."""

import json
import shlex
import shutil
import socket
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from packaging.requirements import Requirement

from tests.support import REPOSITORY, SAMPLE, arx, copy_journal, run_python

QUESTION = "how are login credentials protected?"


@pytest.fixture
def one_entry(journal):
    return journal.add("decision", "Hash passwords with argon2")


@pytest.fixture
def model_folder(model_choice, tmp_path):
    folder, chosen = tmp_path / "model", json.loads(model_choice)
    folder.mkdir()
    shutil.copy(chosen["weights"], folder / "model.onnx")
    shutil.copy(chosen["tokenizer"], folder / "tokenizer.json")
    return folder


@pytest.fixture
def wrong_hub():
    """The address of a hub on this machine that is busy at first, and then gives the same few bytes for every file."""
    refusals = [503, 429]

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if refusals:
                return self.send_error(refusals.pop())
            self.send_response(200)
            self.send_header("X-Repo-Commit", self.path.split("/")[4])
            self.send_header("ETag", f'"{len(self.path)}"')
            self.send_header("Content-Length", "5")
            return self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"wrong")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_on_embeds_the_journal_and_is_remembered_until_off(model_choice, one_entry, project):
    assert "is off" in arx(project, "meaning").stdout
    assert arx(project, "meaning", "status").stdout == arx(project, "meaning").stdout
    assert arx(project, "meaning", "on").stdout.endswith("Xenova/all-MiniLM-L6-v2: 1 entry embedded.\n")
    status = json.loads(arx(project, "meaning", "--json").stdout)
    assert status == {"on": True, "model": "Xenova/all-MiniLM-L6-v2", "embedded": 1, "left": 0}
    assert one_entry.id in arx(project, "search", QUESTION).stdout
    assert arx(project, "meaning", "off").stdout == "Search by meaning is off.\n"
    assert arx(project, "search", QUESTION).stdout == "No results found.\n"


def test_on_creates_no_journal(model_choice, project):
    assert "0 entries embedded" in arx(project, "meaning", "on").stdout
    assert not list(project.iterdir())


def test_a_damaged_or_missing_model_leaves_keywords_and_one_line(model_folder, one_entry, project):
    arx(project, "meaning", "on", "../model")
    assert one_entry.id in arx(model_folder, "--root", project, "search", QUESTION).stdout
    with (model_folder / "model.onnx").open("r+b") as file:
        file.seek(10_000_000)
        file.write(b"rotten")
    for cause in ("is damaged or has changed", "cannot read"):
        done = arx(project, "search", "passwords")
        assert one_entry.id in done.stdout
        (line,) = done.stderr.splitlines()
        assert line.startswith("note: searching by keywords alone: ")
        assert cause in line
        assert cause in arx(project, "meaning").stdout
        shutil.rmtree(model_folder, ignore_errors=True)


def test_what_is_no_model_is_refused_and_changes_nothing(meaning_on, model_folder, project):
    before = meaning_on.read_bytes()
    (model_folder / "model.onnx").write_bytes(b"not a model")
    for name, cause in ((model_folder, "cannot load"), (project, "holds no model"), ("./absent", "is not a folder")):
        assert cause in arx(project, "meaning", "on", name, status=1).stderr
    assert meaning_on.read_bytes() == before


def test_a_download_with_the_wrong_checksum_or_none_is_an_error(model_choice, wrong_hub, project, tmp_path):
    env = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_ENDPOINT": wrong_hub, "NO_PROXY": "127.0.0.1"}
    assert "cannot fetch" in arx(project, "meaning", "on", env=env | {"HF_HUB_OFFLINE": "1"}, status=1).stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        unreachable = {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        (line,) = arx(project, "meaning", "on", env=env | unreachable, status=1).stderr.splitlines()
    assert line.startswith("error: cannot fetch")
    assert "does not have the known checksum" in arx(project, "meaning", "on", env=env, status=1).stderr
    assert "is off" in arx(project, "meaning").stdout


def test_a_damaged_choice_is_named(one_entry, project, tmp_path):
    (tmp_path / "choice").write_bytes(b"[")
    done = arx(project, "search", "passwords", env={"ARX_MEANING_FILE": str(tmp_path / "choice")})
    assert one_entry.id in done.stdout
    assert "choice is damaged" in done.stderr


def test_without_the_extra_search_goes_by_keywords_and_says_why(meaning_on, one_entry, project):
    absent = "sys.modules.update(numpy=None, onnxruntime=None, tokenizers=None)"
    done = run_python(project, absent, "search", "passwords")
    assert one_entry.id in done.stdout
    assert "extra `meaning`" in done.stderr
    done = run_python(project, absent, "meaning", "on")
    assert (done.returncode, done.stderr.count("\n"), "extra `meaning`" in done.stderr) == (1, 1, True)
    words = shlex.split(done.stderr.partition(" with: ")[2])
    extra = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"][
        "meaning"
    ]
    assert sys.executable in words and "install" in words
    assert [Requirement(word).specifier for word in words[-4:]] == [Requirement(one).specifier for one in extra]


@pytest.mark.parametrize("seconds", [0, 0.2, 1])
def test_a_program_can_end_while_it_embeds_in_the_background(meaning_on, project, seconds):
    script = f"import time, arx_engine; arx_engine.Journal.open().embed_in_background(); time.sleep({seconds})"
    done = subprocess.run([sys.executable, "-c", script], cwd=copy_journal(SAMPLE, project), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_only_a_search_by_meaning_loads_the_libraries_and_none_loads_the_hub(meaning_on, one_entry, project):
    report = "atexit.register(lambda: print(*sorted({'numpy', 'onnxruntime', 'huggingface_hub'} & set(sys.modules))))"

    def loaded(*arguments):
        return run_python(project, report, *arguments).stdout.splitlines()[-1]

    assert loaded("search", "passwords") == "numpy onnxruntime"
    assert loaded("search", "--exact", "passwords") == loaded("list") == loaded("resume", "--print") == ""
    meaning_on.unlink()
    assert loaded("search", "passwords") == ""
