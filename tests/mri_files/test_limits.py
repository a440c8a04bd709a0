"""Each oversized input is read in a process whose memory and processor time are capped."""

import gzip
import json
import os
import struct
import subprocess
import sys
import zlib

import nibabel
import pytest
from pydicom import uid

from cvd_core.files import InputFile
from tests.mri_files.scanner import cine, picture, saved, series, write, zipped

resource = pytest.importorskip("resource")

_READ_EACH = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (700 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
from cvd_core.errors import InputError
from cvd_core.imaging.readers import files_under, read_study
messages = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        messages[path.name] = f"read {read_study(files_under(path)).pixels.shape}"
    except (InputError, MemoryError) as error:
        messages[path.name] = f"{type(error).__name__}: {error}"
print(json.dumps(messages))
"""


def deflated_zeros(megabytes, head=b""):
    packer = zlib.compressobj(wbits=-15)
    start = packer.compress(head) + packer.flush(zlib.Z_FULL_FLUSH)
    block = packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH)
    return start + block * megabytes + packer.flush()


def zip_of_zeros(megabytes, entries=1, declared=None, head=b"", name="a.dcm"):
    """Stored entries, relabelled as deflated, so that the test never holds what they unpack to."""
    packed = deflated_zeros(megabytes, head)
    data = bytearray(zipped([InputFile(f"{n}{name}", packed) for n in range(entries)], method=0).data)
    start = 0
    while (start := data.find(b"PK\x01\x02", start + 1)) > 0:
        struct.pack_into("<H", data, start + 10, 8)
        struct.pack_into("<I", data, start + 24, declared or megabytes * 2**20 + len(head))
    return bytes(data)


def nifti_header(*shape):
    header = nibabel.Nifti1Header()
    header.set_data_shape(shape)
    header.set_data_dtype("int16")
    return header.binaryblock + bytes(4)


def gzip_of_zeros(head, megabytes):
    return gzip.compress(b"")[:10] + deflated_zeros(megabytes, head)


def dicom(syntax=None, **header):
    (image,) = series(cine(1, 1))
    if syntax:
        image.compress(syntax)
    image.update(header)
    return saved([image])[0].data


def deflated_dicom():
    (image,) = series(cine(1, 1))
    image.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    data = saved([image])[0].data
    return data[: 144 + struct.unpack_from("<I", data, 140)[0]] + deflated_zeros(1100)


def png(width, height):
    data = bytearray(picture(cine(1, 1)[:, :, 0, 0]).data)
    struct.pack_into(">II", data, 16, width, height)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    return bytes(data)


CASES = {
    "bomb.zip": (lambda: zip_of_zeros(900, entries=3), "bytes when unpacked; the limit"),
    "large entry.zip": (lambda: zip_of_zeros(1500), "bytes; the limit"),
    "filler.zip": (lambda: zip_of_zeros(120, name="a.bin"), "no image"),
    "lying.zip": (lambda: zip_of_zeros(1000, declared=5000), "size or checksum is wrong"),
    "dense.zip": (lambda: zip_of_zeros(1000, head=dicom()), "times its packed size"),
    "many.zip": (
        lambda: zipped([InputFile(str(n), b"") for n in range(20_001)], method=0).data,
        "files; the limit",
    ),
    "bomb.nii.gz": (lambda: gzip_of_zeros(nifti_header(2000, 2000, 20, 30), 4600), "voxels; the limit"),
    "lying.nii.gz": (lambda: gzip.compress(nifti_header(256, 256, 20, 24)), "fewer voxels"),
    "dense.nii.gz": (lambda: gzip_of_zeros(nifti_header(1000, 1000, 20, 24), 920), "times its packed size"),
    "padded.nii.gz": (lambda: gzip_of_zeros(nifti_header(32, 32, 4), 2000), "read (32, 32, 4, 1)"),
    "endless.nii.gz": (lambda: gzip_of_zeros(nifti_header(16, 16, 16, 30_000), 240), "images in one stack"),
    "huge.png": (lambda: png(20_000, 20_000), "pixels in one image"),
    "huge.dcm": (lambda: dicom(Rows=60_000, Columns=60_000), "voxels; the limit"),
    "lying.dcm": (lambda: dicom(Rows=4000, Columns=4000, NumberOfFrames=30), "fewer pixels"),
    "frames.dcm": (lambda: dicom(NumberOfFrames=2_000_000_000), "images in one stack"),
    "lying rle.dcm": (lambda: dicom(uid.RLELossless, Rows=4000, Columns=4000), "cannot be decoded"),
    "deflated.dcm": (deflated_dicom, "bytes; the limit"),
}


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("oversized")
    write([InputFile(name, make()) for name, (make, _) in CASES.items()], folder)
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    run = subprocess.run(
        [sys.executable, "-c", _READ_EACH, folder], capture_output=True, text=True, env=environment
    )
    assert (run.returncode, run.stderr) == (0, "")
    return json.loads(run.stdout)


@pytest.mark.parametrize("name", CASES)
def test_oversized_input_is_answered_within_the_caps(messages, name):
    assert CASES[name][1] in messages[name]
