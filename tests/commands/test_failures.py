"""What every command does when its input, its output or its own code fails."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from oipac_verify.verifier import batch

SAMPLES = ["samples", "--hypotheses", "9", "--epsilon", "0.1", "--delta", "0.1"]


def process(*arguments, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "oipac_verify", *arguments]
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment
    )


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_changes_no_exit_code(closed_pipe, unbuffered):
    done = process("verify", "absent.json", stdout=closed_pipe, PYTHONUNBUFFERED=unbuffered)
    assert (done.returncode, done.stderr) == (2, b"")


def test_a_closed_pipe_loses_no_file(closed_pipe, tmp_path):
    done = process("prove", "1 < 2", "-o", tmp_path / "proof.json", stdout=closed_pipe)
    assert done.returncode == 0 and (tmp_path / "proof.json").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_result_that_cannot_be_written_is_no_pass():
    with Path("/dev/full").open("w") as full:
        done = process(*SAMPLES, stdout=full)
    assert done.returncode == 2 and b"cannot write to standard output" in done.stderr


def test_mathematics_is_spelled_out_in_ascii():
    done = process(*SAMPLES, PYTHONIOENCODING="ascii")
    assert done.returncode == 0 and b"m >= 2*ln(2|H|/delta)/epsilon^2" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "keys", "reason"),
    [
        (["verify", "c.json", "--engine", "guess"], {"certificates": []}, "engine is 'guess'"),
        (["verify"], {"certificates": []}, "Missing argument"),
        (["prove", "absent.toml"], {"claims": []}, "cannot read absent.toml"),
        (["audit", "absent.csv", "--label", "y"], {}, "absent.csv"),
        (["samples", "--epsilon", "x"], {}, "epsilon is 'x'"),
    ],
)
def test_bad_input_still_gives_one_json_object(oipac, arguments, keys, reason):
    done = oipac(*arguments, "--json")
    printed = json.loads(done.out)
    assert done.code == 2 and reason in printed.pop("error") and printed == keys


@pytest.mark.parametrize(
    ("error", "code", "reason"),
    [
        (EOFError, 70, "a fault of ours"),
        (BrokenPipeError(32, "Broken pipe"), 70, "a fault of ours"),
        (KeyError, 70, "a fault of ours"),
        (MemoryError, 2, "more memory"),
        (KeyboardInterrupt, 130, "interrupted"),
    ],
)
def test_no_failure_looks_like_a_verdict(oipac, monkeypatch, error, code, reason):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr(batch, "verify_all", fail)
    done = oipac("verify", "c.json")
    assert (done.code, done.out) == (code, "") and reason in done.err


def test_help_cuts_no_summary_short_and_the_version_shows(oipac):
    summaries = oipac("--help").out.partition("Commands:")[2]
    assert "exercises" in summaries and "..." not in summaries
    assert oipac("--version").out.startswith("oipac 0.")
