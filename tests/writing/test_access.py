"""A file that is replaced is open to the same people as before."""

import errno
import os
import shutil
import struct
import subprocess

import pytest
from writing.writers import FRAMES, WRITERS, each, run

ACL, DEFAULT_ACL = "system.posix_acl_access", "system.posix_acl_default"
OWNER, USER, OWN_GROUP, GROUP, MASK, OTHER = 1, 2, 4, 8, 16, 32
NO_ID = 0xFFFFFFFF
TABLE = ["schedule", "../costs.csv", "-o", "out.csv"]


def pack(*entries):
    rows = (struct.pack("<HHI", tag, rights, *(who or [NO_ID])) for tag, rights, *who in entries)
    return struct.pack("<I", 2) + b"".join(rows)


# The group may do nothing, although the mode shows the mask in its place.
SHARED = pack((OWNER, 6), (USER, 6, 1234), (OWN_GROUP, 0), (MASK, 6), (OTHER, 0))


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError as error:
        if error.errno not in (errno.ENOTSUP, errno.EINVAL):
            raise
        pytest.skip(f"this file system has no {name}")


def describe(path):
    status = path.stat()
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return status.st_uid, status.st_gid, status.st_mode, attributes


@each({writer.command.split()[0] + writer.target: writer for writer in WRITERS[::3]}.values())
def test_the_list_and_the_attributes_are_kept(writer, folder, old):
    for name in old:
        set_attribute(folder / name, ACL, SHARED)
        set_attribute(folder / name, "user.project", b"wells")
    before = {name: describe(folder / name) for name in old}
    run(writer.arguments(), folder)
    assert {name: describe(folder / name) for name in old} == before
    assert all((folder / name).read_bytes() != old[name] for name in old)


def test_only_a_new_file_gets_the_folders_default_list(folder):
    (folder / "out.csv").touch(0o640)
    before = describe(folder / "out.csv")
    set_attribute(folder, DEFAULT_ACL, SHARED)
    run(TABLE, folder)
    assert describe(folder / "out.csv") == before

    (folder / "out.csv").unlink()
    run(TABLE, folder)
    assert os.getxattr(folder / "out.csv", ACL) == SHARED


def test_owners_who_cannot_be_kept_keep_their_rights_by_name(folder):
    command = ["setpriv", "--bounding-set=-chown", "--inh-caps=-chown"]
    if os.geteuid() or not shutil.which("setpriv") or subprocess.call([*command, "true"]):
        pytest.skip("only root can make another's file, and then give up that right")
    (folder / "out.csv").touch()
    set_attribute(folder / "out.csv", ACL, SHARED)
    os.chown(folder / "out.csv", 1111, 2222)
    (folder / "out.csv").chmod(0o640)

    run(TABLE, folder, before=command)
    assert os.getxattr(folder / "out.csv", ACL) == pack(
        (OWNER, 6),
        (USER, 6, 1111),
        (USER, 4, 1234),
        (OWN_GROUP, 0),
        (GROUP, 0, 2222),
        (MASK, 6),
        (OTHER, 0),
    )


def test_frames_that_are_drawn_again_keep_theirs(folder):
    run([*FRAMES, "."], folder)
    frame = folder / "frame-00001.png"
    set_attribute(frame, ACL, SHARED)
    before, picture = describe(frame), frame.read_bytes()
    run([*FRAMES, ".", "--steps=3"], folder)
    assert describe(frame) == before
    assert frame.read_bytes() != picture
