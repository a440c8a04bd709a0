import zipfile

import numpy as np
import pytest

from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.readers import files_under, read_study
from tests.mri_files.scanner import cine, picture, saved, series, write, zipped

GREY = (cine(1, 1)[:, :, 0, 0].T // 4).astype(np.uint8)
PIXELS = cine(3, 2)
FILES = saved(series(PIXELS))


@pytest.mark.parametrize(
    ("array", "scale"),
    [(GREY, 1), (GREY.astype(np.uint16) * 200, 200), (np.dstack([GREY] * 3), 1), (np.dstack([GREY] * 4), 1)],
)
def test_a_png_is_one_slice_with_no_spacing(array, scale):
    study = read_study([picture(array)])
    assert np.array_equal(study.pixels[:, :, 0, 0], GREY.T.astype(int) * scale)
    assert study.geometry.spacing_mm == (None, None, None)
    assert study.name == "slice"


def test_a_jpeg():
    assert np.abs(read_study([picture(GREY, "a.jpg")]).pixels[:, :, 0, 0] - GREY.T.astype(int)).max() <= 2


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "There are no files"),
        ([InputFile("notes.txt", b"hello")], r"no image in notes\.txt"),
        ([zipped([])], r"no image in study\.zip"),
        ([picture(GREY), picture(GREY, "b.png")], "2 pictures"),
        ([picture(GREY[:4])], "too small"),
        ([InputFile("a.png", picture(GREY).data[:500])], r"a\.png is truncated"),
        ([InputFile("a.jpg", picture(GREY, "a.jpg").data[:900])], r"a\.jpg is truncated"),
        ([InputFile("a.zip", zipped(FILES).data[:-300])], r"a\.zip is truncated"),
        ([zipped(FILES, method=zipfile.ZIP_BZIP2)], "not compressed with Deflate"),
        ([zipped([zipped([zipped(FILES)])])], "2 zips deep"),
    ],
)
def test_refusals_name_the_cause(files, message):
    with pytest.raises(InputError, match=message):
        read_study(files)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_changed_byte_in_a_zip_is_noticed(method):
    data = bytearray(zipped(FILES, method=method).data)
    data[1500] ^= 1
    with pytest.raises(InputError, match=r"export/IM6 in a\.zip is truncated or damaged"):
        read_study([InputFile("a.zip", bytes(data))])


def test_a_zip_with_a_password_says_so():
    data = bytearray(zipped(FILES).data)
    data[data.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(InputError, match="password"):
        read_study([InputFile("a.zip", bytes(data))])


def test_zips_of_series_inside_a_zip():
    archive = zipped([zipped(FILES[:2], "a.zip"), zipped(FILES[2:], "b.zip")])
    assert np.array_equal(read_study([archive]).pixels, PIXELS)


def test_entries_cannot_escape(tmp_path, monkeypatch):
    names = ["../up", "../../up", str(tmp_path / "absolute"), "a/../../b", "..\\c", "d"]
    archive = zipped([InputFile(name, file.data) for name, file in zip(names, FILES, strict=True)])
    (path,) = write([archive], tmp_path / "deep" / "inbox")
    monkeypatch.chdir(path.parent)
    assert np.array_equal(read_study(files_under(path)).pixels, PIXELS)
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


def test_a_folder_is_read_at_any_depth_without_following_links(tmp_path):
    write(
        [InputFile(f"s/{number % 2}/{file.name}", file.data) for number, file in enumerate(FILES)], tmp_path
    )
    (tmp_path / "s" / "loop").symlink_to(tmp_path)
    study = read_study(files_under(tmp_path / "s"))
    assert np.array_equal(study.pixels, PIXELS)
    assert (study.name, study.notes) == ("s", ())
    with pytest.raises(InputError, match="no file or folder"):
        files_under(tmp_path / "absent")
