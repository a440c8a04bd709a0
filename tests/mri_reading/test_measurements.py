import json

import numpy as np
import pytest
from pytest import approx

from cvd_core.case import Case
from cvd_core.errors import InputError
from cvd_core.imaging.display import key_images
from cvd_core.imaging.edits import PhaseChoice
from cvd_core.imaging.findings import case_findings, findings
from cvd_core.imaging.measurements.volumes import NAMES
from cvd_core.imaging.study import Patient
from tests.mri_reading.shapes import TAPER, cylinder_ml, reading_of, ventricles

HEART = ventricles()


@pytest.mark.parametrize("pixel_mm", [(1.0, 1.0), (0.8, 1.6), (1.7, 1.1)])
def test_volumes_and_mass_match_the_geometry(pixel_mm):
    found = findings(reading_of(ventricles(pixel_mm=pixel_mm), pixel_mm, heart_rate_bpm=70), 180, 80)
    edv, esv, values = cylinder_ml(26), cylinder_ml(17), found.values
    wall_ml = sum(np.pi * ((26 * share + 8) ** 2 - (26 * share) ** 2) for share in TAPER) / 100
    assert (values["lv_edv_ml"], values["lv_esv_ml"]) == approx((edv, esv), rel=0.01)
    assert values["lv_ef_percent"] == approx(100 * (1 - esv / edv), abs=0.5)
    assert values["lv_mass_g"] == approx(1.05 * wall_ml, rel=0.01)
    assert values["bsa_m2"] == approx(2.0)
    assert values["lv_edvi_ml_m2"] == approx(edv / 2, rel=0.01)
    assert values["cardiac_index_l_min_m2"] == approx((edv - esv) * 70 / 1000 / 2, rel=0.02)
    assert tuple(values) == NAMES


def test_the_right_ventricle_is_measured_in_the_left_ventricles_frames():
    values = findings(reading_of(HEART[..., ::-1])).values
    edv, esv = (HEART == 1).sum(axis=(0, 1, 2)) / 100
    assert (values["rv_edv_ml"], values["rv_sv_ml"]) == approx((edv, edv - esv))
    assert values["rv_ef_percent"] == approx(100 * (edv - esv) / edv)


def test_a_cine_gives_its_phases_and_peak_rates():
    squared = 480 + 190 * np.cos(2 * np.pi * (np.arange(20) - 17) / 20)
    mask = ventricles(np.sqrt(squared), [9] * 20, (1.5, 1.5))
    found = findings(reading_of(mask, (1.5, 1.5), frame_times_ms=tuple(40.0 * np.arange(20))))
    steepest_ml_s = cylinder_ml(np.sqrt(190)) * 2 * np.pi / 0.8
    assert (found.ed_frame, found.es_frame) == (17, 7)
    assert found.curve.lv_ml == approx([cylinder_ml(radius) for radius in np.sqrt(squared)], rel=0.02)
    assert found.values["lv_peak_ejection_rate_ml_s"] == approx(steepest_ml_s, rel=0.06)
    assert found.values["lv_peak_filling_rate_ml_s"] == approx(steepest_ml_s, rel=0.06)
    assert findings(reading_of(mask, (1.5, 1.5))).values["lv_peak_filling_rate_ml_s"] is None


def given(found):
    return {name for name, value in found.values.items() if value is not None}


def test_without_a_spacing_only_ratios_are_given():
    found = findings(reading_of(HEART, None, None))
    assert given(found) == {"lv_ef_percent", "rv_ef_percent"}
    assert found.as_json()["spacing_mm"] is found.as_json()["diagnosis"] is found.bullseye is None
    assert "no pixel size" in found.warnings[0]


def test_one_slice_gives_only_areas():
    found = findings(reading_of(HEART[:, :, 1:2]))
    assert given(found) == {"lv_area_cm2", "myocardium_area_cm2", "rv_area_cm2"}
    assert found.values["lv_area_cm2"] == approx(np.pi * 2.6**2, rel=0.01)
    assert found.flags == ()


def test_a_lone_frame_has_no_phase_until_its_name_or_the_reader_gives_one():
    lone = reading_of(HEART[..., 1:], name="fred_est")
    assert given(findings(lone)) == {"lv_volume_ml", "rv_volume_ml", "lv_mass_g"}
    assert given(findings(reading_of(HEART[..., 1:], name="p1_ES"))) == {
        "lv_esv_ml",
        "rv_esv_ml",
        "lv_mass_g",
    }
    marked = findings(lone.with_edit(PhaseChoice("es", 0)).with_edit(PhaseChoice("ed", 0)))
    assert (marked.ed_frame, marked.es_frame, marked.values["lv_ef_percent"]) == (0, None, None)
    assert marked.values["lv_edv_ml"] == approx(cylinder_ml(17), rel=0.01)


def test_no_heart_gives_the_same_keys_and_no_measurement():
    empty, whole = findings(reading_of(np.zeros_like(HEART))), findings(reading_of(HEART))
    assert not given(empty) and not empty.rows and "No heart found" in empty.warnings[0]
    assert empty.as_json().keys() == json.loads(json.dumps(whole.as_json(), allow_nan=False)).keys()
    assert key_images(reading_of(np.zeros_like(HEART))) == ()


@pytest.mark.parametrize(
    ("sex", "age", "limits", "verdict"),
    [
        ("male", 50, "48–68", ""),
        ("female", None, "51–71", "low"),
        (None, 50, "None", ""),
        ("male", 9, "None", ""),
    ],
)
def test_ranges_follow_the_sex_of_an_adult(sex, age, limits, verdict):
    found = findings(reading_of(ventricles((26, 18.6))), sex=sex, age=age)
    cell = next(row.measured for row in found.rows if row.name == "lv_ef_percent")
    assert (cell.text, str(cell.normal), cell.verdict) == ("49%", limits, verdict)


def test_the_record_goes_before_the_header_and_differences_are_named():
    reading = reading_of(HEART, patient=Patient("A7", "female", 40, 160, 90))
    assert findings(reading).values["bsa_m2"] == approx(2.0)
    found = case_findings(Case("B2", {"sex": 1.0, "age": 61.0, "weight_kg": 22.5}, mri=reading))
    assert (found.sex, found.values["bsa_m2"], len(found.mismatches)) == ("male", approx(1.0), 3)
    assert found.warnings[:3] == found.mismatches


@pytest.mark.parametrize("details", [{"height_cm": 1.8}, {"weight_kg": float("nan")}, {"sex": "m"}])
def test_impossible_details_are_refused(details):
    with pytest.raises(InputError, match="must be"):
        findings(reading_of(HEART), **details)


def test_key_images_show_the_middle_of_the_ventricle_with_rows_down():
    ed, es = key_images(reading_of(ventricles(pixel_mm=(1.0, 2.0)), (1.0, 2.0)))
    assert (ed.title, es.title) == ("End-diastole, slice 5, frame 1", "End-systole, slice 5, frame 2")
    assert ed.aspect == 2 and ed.labels.shape[1] == approx(2 * ed.labels.shape[0], abs=2)
    assert ed.grey[ed.labels == 3].mean() > 200 > ed.grey[ed.labels == 2].mean()
