"""What is on disk."""

import numpy as np
import pytest

from featsift.checkpoint import Journal
from featsift.checkpoint.log import Log

RESULT = {"mask": np.array([[True, False]]), 3: (0.1, None, [float("-inf"), "a\nb"])}
#: Users keep these files: a change that fails this test needs a new format version.
VERSION_1 = (
    b"featsift checkpoint 1\n\n"
    b"2172f6d0 1bb94c5762f404a1b61085e96c02458e "
    b'{"dict":[["mask",{"array":["|b1",[1,2],"AQA="]}],[3,{"t'
    b'uple":[0.1,null,[-Infinity,"a\\nb"]]}]]}'
)
JOB = (2, np.array([4, 1], dtype="<i8"))


def test_version_1_is_written_and_read(tmp_path):
    path = tmp_path / "file"
    Journal(Log.open(path)).under("run").note(JOB, RESULT)
    assert path.read_bytes() == VERSION_1
    journal = Journal(Log.open(path))
    np.testing.assert_equal(journal.under("run").recall([0, JOB]), {1: RESULT})
    assert journal.under("another run").recall([JOB]) == {}


def test_objects_are_refused_and_never_pickled(tmp_path):
    with pytest.raises(TypeError, match="cannot hold"):
        Journal(Log.open(tmp_path / "file")).note(0, np.array([object()]))


def test_a_file_deleted_in_mid_run_starts_again(tmp_path):
    journal = Journal(Log.open(path := tmp_path / "file"))
    path.unlink()
    journal.note("job", 1.5)
    assert Journal(Log.open(path)).recall(["job"]) == {0: 1.5}
