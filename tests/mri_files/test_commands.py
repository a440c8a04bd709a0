import csv
import json
import subprocess
import time

import numpy as np
import pytest

from cvd_core.files import InputFile
from cvd_core.imaging.batch import run_batch
from cvd_core.imaging.phantom.scan import known_lv_volumes_ml
from tests.lab.cluster import cluster
from tests.mri_files.scanner import (
    LONG_AXIS,
    nifti_file,
    nifti_image,
    opened_nifti,
    picture,
    saved,
    series,
    write,
    zipped,
)

AFFINE = np.diag([-1.5, -1.5, 10, 1])
RESULT = ["mask.nii.gz", "measurements.csv", "measurements.json"]
EDV_ML = pytest.approx(known_lv_volumes_ml().max(), rel=0.2)


@pytest.fixture(scope="module")
def heart(phantom):
    """End-diastole and end-systole."""
    return phantom.pixels[:160, 50:220, :, [0, 9]]


@pytest.fixture(scope="module")
def cine_file(heart):
    return nifti_file(nifti_image(heart, AFFINE))


def measured(folder):
    return json.loads((folder / "measurements.json").read_text())


def table(folder):
    with (folder / "measurements.csv").open() as file:
        return {row["patient"]: row for row in csv.DictReader(file)}


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def studies(root, cine_file, count):
    write([InputFile(f"p{number}/cine.nii.gz", cine_file.data) for number in range(count)], root)
    return root


def test_segment_takes_frames_in_the_order_given(cvd, heart, tmp_path):
    frames = [
        nifti_file(nifti_image(heart[..., at], AFFINE), name) for at, name in ((1, "b.nii"), (0, "a.nii"))
    ]
    run = cvd(
        "segment", *write(frames, tmp_path), "--height-cm", 180, "--weight-kg", 80, "-o", tmp_path / "out"
    )
    assert run.returncode == 0, run.stderr
    assert names(tmp_path / "out") == RESULT
    found = measured(tmp_path / "out")
    mask = np.asarray(opened_nifti((tmp_path / "out" / "mask.nii.gz").read_bytes()).dataobj)
    assert (found["ed_frame"], found["es_frame"], found["spacing_mm"]) == (1, 0, [1.5, 1.5, 10])
    assert tuple(found["shape"]) == mask.shape == heart.shape
    assert found["lv_edv_ml"] == EDV_ML
    assert found["lv_edv_ml"] == pytest.approx(np.count_nonzero(mask[..., 1] == 3) * 0.0225)
    assert found["lv_edvi_ml_m2"] == pytest.approx(found["lv_edv_ml"] / 2)
    assert found["seconds"] > 0


def test_permuted_and_flipped_axes_change_no_measurement(cvd, heart, tmp_path):
    plain = nifti_image(heart, AFFINE)
    turned = plain.as_reoriented([[2, -1], [1, 1], [0, -1]])
    for name, image in (("plain", plain), ("turned", turned)):
        cvd("segment", *write([nifti_file(image, f"{name}.nii")], tmp_path), "-o", tmp_path / name)
    a, b = measured(tmp_path / "plain"), measured(tmp_path / "turned")
    assert tuple(b["shape"]) == turned.shape
    assert {key for key in a if a[key] != b[key]} <= {"shape", "seconds", "fingerprint"}


@pytest.mark.parametrize("mask", ["mask.nii.gz", "segmentation.dcm"])
def test_dicom_gives_a_seg_and_either_mask_can_be_measured_again(cvd, heart, tmp_path, mask):
    (path,) = write(
        [zipped(saved(series(heart) + series(heart[:, :, :1], 2, orientation=LONG_AXIS)))], tmp_path
    )
    run = cvd("segment", path, "--patient-id", "P2", "-o", tmp_path / "a")
    assert "images are of patient P1" in run.stderr and "Left out stack 2" in run.stderr
    assert cvd("segment", path, "--mask", tmp_path / "a" / mask, "-o", tmp_path / "b").returncode == 0
    assert measured(tmp_path / "b")["lv_edv_ml"] == measured(tmp_path / "a")["lv_edv_ml"] == EDV_ML
    assert (
        "would overwrite"
        in cvd("segment", path, "--mask", tmp_path / "a" / mask, "-o", tmp_path / "a").stderr
    )


def test_a_picture_gives_a_mask_and_areas_only_with_a_pixel_size(cvd, heart, tmp_path):
    (path,) = write([picture(heart[:, :, 6, 0].T)], tmp_path)
    assert cvd("segment", path, "-o", tmp_path / "out").returncode == 0
    found = measured(tmp_path / "out")
    assert found["heart_found"] and found["shape"] == [160, 170, 1, 1]
    assert found["lv_area_cm2"] is found["lv_edv_ml"] is found["lv_ef_percent"] is None
    cvd("segment", path, "--pixel-mm", 1.5, "-o", tmp_path / "out")
    assert measured(tmp_path / "out")["lv_area_cm2"] == pytest.approx(22.7, rel=0.2)


def test_a_refusal_writes_nothing(cvd, heart, tmp_path):
    (path,) = write([nifti_file(nifti_image(heart, AFFINE, pixdim=(2, 2, 8)), "a.nii")], tmp_path)
    for arguments, message in (
        ([path], "--spacing-from affine (1.5 x 1.5 x 10 mm)"),
        ([tmp_path / "absent"], "no file or folder"),
        ([path, "--network", "other"], "default or paper"),
        ([path, "--spacing-from", "affine", "--height-cm", 1.8], "height must be from"),
    ):
        run = cvd("segment", *arguments, "-o", tmp_path / "out")
        assert run.returncode == 1 and message in run.stderr
    assert names(tmp_path) == ["a.nii"]


def test_a_mixed_batch_with_a_bad_study(cvd, heart, cine_file, tmp_path):
    files = [
        InputFile("001/cine.nii.gz", cine_file.data),
        InputFile("001/cine_gt.nii.gz", b"never opened"),
        InputFile("bad/cine.nii.gz", cine_file.data[:9000]),
        InputFile("tall/cine.nii.gz", cine_file.data),
        zipped([cine_file], "same.zip"),
        picture(heart[:, :, 6, 0].T, "same.png"),
        InputFile("patients.csv", b"Patient;height_cm;weight_kg\n001;180;80\nsame;;\ntall;very;80\n"),
    ]
    write(files, tmp_path)
    out = tmp_path / "out"
    run = cvd(
        "batch",
        tmp_path,
        "--patients",
        tmp_path / "patients.csv",
        "--pixel-mm",
        1.4,
        "--workers",
        1,
        "-o",
        out,
    )
    assert run.returncode == 3
    assert "Failed: bad: bad/cine.nii.gz is truncated" in run.stderr
    assert names(out) == ["001", "measurements.csv", "same", "same_zip"]
    rows = table(out)
    assert [name for name, row in rows.items() if row["problem"]] == ["bad", "tall"]
    assert float(rows["001"]["lv_edv_ml"]) == measured(out / "001")["lv_edv_ml"] == EDV_ML
    assert (rows["001"]["bsa_m2"], rows["same_zip"]["bsa_m2"]) == ("2", "")
    assert (rows["001"]["spacing_x_mm"], rows["same"]["spacing_x_mm"]) == ("1.5", "1.4")


def test_a_batch_never_writes_among_its_studies(cvd, cine_file, tmp_path):
    root = studies(tmp_path, cine_file, 2)
    for out in (root, root / "p0", root / "p0" / "results"):
        assert "mixed with the studies" in cvd("batch", root, "-o", out).stderr


def test_only_whole_results_of_the_same_input_and_options_are_reused(heart, cine_file, tmp_path):
    root, out = studies(tmp_path / "in", cine_file, 5), tmp_path / "out"
    run_batch(root, out, workers=1)
    assert run_batch(root, out, workers=1).n_reused == 5
    write([nifti_file(nifti_image(heart[..., ::-1], AFFINE), "p1/cine.nii.gz")], root)
    write([InputFile("p2/cine.nii.gz", b"")], root)
    write([InputFile("p3/mask.nii.gz", b"\x1f\x8b"), InputFile("p3/my notes.txt", b"keep")], out)
    patients = InputFile("p.csv", b"patient,height_cm,weight_kg\np4,180,80\n")
    report = run_batch(root, out, patients=patients, workers=1)
    assert (report.n_reused, list(report.problems)) == (1, ["p2"])
    assert measured(out / "p1")["ed_frame"] == 1
    assert not (out / "p2").exists()
    assert names(out / "p3") == [*RESULT, "my notes.txt"]
    assert measured(out / "p4")["bsa_m2"] == 2


def test_a_killed_batch_leaves_whole_results_and_resumes(cvd_program, cine_file, tmp_path):
    root, out = studies(tmp_path / "in", cine_file, 6), tmp_path / "out"
    with subprocess.Popen([cvd_program, "batch", root, "--workers", "2", "-o", out]) as process:
        while not any(out.glob("p*")):
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    done = list(out.glob("p*"))
    assert 0 < len(done) < 6
    assert all(names(folder) == RESULT for folder in done)
    (out / ".left.partial").mkdir()
    assert run_batch(root, out, workers=1).n_reused == len(done)
    assert names(out) == ["measurements.csv", *(f"p{number}" for number in range(6))]
    assert all(float(row["lv_edv_ml"]) == EDV_ML for row in table(out).values())


def test_a_batch_on_a_cluster_survives_a_killed_worker(cine_file, tmp_path):
    root, out = studies(tmp_path / "in", cine_file, 6), tmp_path / "out"
    write([InputFile("bad.zip", b"PK\x03\x04")], root)
    with cluster() as (address, workers, _):
        victims = [workers[0]]

        def kill_midway(done, total):
            if done == 3:
                victims.pop().kill()

        report = run_batch(root, out, scheduler=address, progress=kill_midway)
    assert victims == []
    assert list(report.problems) == ["bad"] and "truncated" in report.problems["bad"]
    assert all(measured(out / f"p{number}")["lv_edv_ml"] == EDV_ML for number in range(6))
