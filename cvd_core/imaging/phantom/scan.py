"""Scanning the phantom: thick slices, surface coils and noise, saved as a scanner would save them."""

from functools import cache

import numpy as np
from pydicom.uid import MRImageStorage, generate_uid
from scipy.ndimage import gaussian_filter

from cvd_core.files import InputFile
from cvd_core.imaging.exports.dicom_encoding import encode, part10_file
from cvd_core.imaging.phantom.canvas import HEIGHT, LEFT_MM, PIXEL_MM, TOP_MM, WIDTH, X_MM, Y_MM, texture
from cvd_core.imaging.phantom.heart import N_FRAMES, WINDOW, Beat, paint_heart
from cvd_core.imaging.phantom.torso import Torso

NAME = "Synthetic phantom"
HEART_RATE_BPM = 68
_PITCH_MM, _THICKNESS_MM = 10.0, 8.0
_DEPTHS_MM = np.arange(-5, 86, _PITCH_MM)
_FULL_SIGNAL, _NOISE = 600, 0.012
_BLUR_PIXELS = 0.6
# In LPS+: rightward and downward in the image, as the heart is seen from its apex, and then towards the apex.
_RIGHT, _DOWN = np.array([0.6, 0.8, 0.0]), np.array([-0.352, 0.264, -0.898])
_APEXWARD = np.cross(_DOWN, _RIGHT)


def known_lv_volumes_ml() -> np.ndarray:
    """The true volume of the LV cavity in each frame."""
    return Beat.sampled().cavity_ml


@cache
def phantom_files(seed: int = 0) -> tuple[InputFile, ...]:
    """One classic DICOM file for each slice and frame."""
    pixels = _scan(np.random.default_rng(seed))
    return tuple(
        _file(pixels[slice_, frame], slice_, frame, seed) for slice_, frame in np.ndindex(pixels.shape[:2])
    )


def _scan(rng: np.random.Generator) -> np.ndarray:
    """(slice, frame, y, x)."""
    torso = Torso(_DEPTHS_MM, rng).image
    grain = texture(rng, len(_DEPTHS_MM), (4, 3, 3))
    gain = _FULL_SIGNAL * _coil_gain()
    noise = rng.standard_normal(2 * N_FRAMES * HEIGHT * WIDTH, np.float32) * (_FULL_SIGNAL * _NOISE)
    pixels = np.empty((len(_DEPTHS_MM), N_FRAMES, HEIGHT, WIDTH), "<u2")
    for number, depth_mm in enumerate(_DEPTHS_MM.tolist()):
        signal = np.repeat((_imaged(torso[number]) * gain)[None], N_FRAMES, axis=0)
        near, far = (
            paint_heart(torso[number][WINDOW], depth_mm + side * _THICKNESS_MM / 4, grain[number][WINDOW])
            for side in (-1, 1)
        )
        signal[WINDOW] = _imaged((near + far) / 2) * gain[WINDOW]
        # Rician: the magnitude of a complex signal. Each slice takes other stretches of one pool of noise.
        real, imaginary = (
            noise[at : at + signal.size].reshape(signal.shape) for at in rng.integers(signal.size, size=2)
        )
        pixels[number] = np.sqrt((signal + real) ** 2 + imaginary**2)
    return pixels


def _imaged(signal: np.ndarray) -> np.ndarray:
    """The magnitude, at the scanner's resolution, which is coarser than its pixels."""
    return gaussian_filter(np.abs(signal), _BLUR_PIXELS, radius=1, axes=(-2, -1))


def _coil_gain() -> np.ndarray:
    """Brightest near the coils on the chest and under the back."""
    chest = np.exp(-((X_MM + 125) ** 2 + 0.5 * (Y_MM + 10) ** 2) / 130**2)
    back = np.exp(-((X_MM - 200) ** 2 + 0.5 * (Y_MM - 20) ** 2) / 100**2)
    return 0.72 + 0.4 * chest + 0.3 * back


def _file(pixels: np.ndarray, slice_: int, frame: int, seed: int) -> InputFile:
    def uid(*parts: object) -> str:
        return generate_uid(entropy_srcs=[repr((NAME, seed, *parts))])

    instance_uid, number = uid(slice_, frame), slice_ * N_FRAMES + frame + 1
    content = encode(
        ImageType=["DERIVED", "SECONDARY", "SYNTHETIC"],
        SOPClassUID=MRImageStorage,
        SOPInstanceUID=instance_uid,
        Modality="MR",
        SeriesDescription=f"{NAME}, short-axis cine",
        PatientName=NAME,
        PatientID=NAME,
        PatientSex="M",
        PatientAge="055Y",
        PatientSize=1.76,
        PatientWeight=76,
        SliceThickness=_THICKNESS_MM,
        TriggerTime=round(60_000 / HEART_RATE_BPM * frame / N_FRAMES, 1),
        HeartRate=HEART_RATE_BPM,
        StudyInstanceUID=uid("study"),
        SeriesInstanceUID=uid("series"),
        FrameOfReferenceUID=uid("frame of reference"),
        SeriesNumber=1,
        InstanceNumber=number,
        ImagePositionPatient=(LEFT_MM * _RIGHT + TOP_MM * _DOWN + _DEPTHS_MM[slice_] * _APEXWARD).tolist(),
        ImageOrientationPatient=[*_RIGHT, *_DOWN],
        PixelSpacing=[PIXEL_MM, PIXEL_MM],
        PhotometricInterpretation="MONOCHROME2",
        Rows=HEIGHT,
        Columns=WIDTH,
        **{
            "SamplesPerPixel": 1,
            "BitsAllocated": 16,
            "BitsStored": 16,
            "HighBit": 15,
            "PixelRepresentation": 0,
        },
        PixelData=pixels,
    )
    return InputFile(f"{NAME}/{number:03}.dcm", part10_file(MRImageStorage, instance_uid, content))
