"""A study from a heap of DICOM files."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

import numpy as np
from pydicom.uid import UID

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.readers.dicom.file import DicomFile, open_files
from cvd_core.imaging.readers.dicom.grid import Grid, build_grid, trigger_times_ms
from cvd_core.imaging.readers.dicom.image import Image, images_in
from cvd_core.imaging.readers.dicom.loops import find_loops
from cvd_core.imaging.readers.dicom.patient import patient_of, refuse_two_patients, valid_date
from cvd_core.imaging.readers.dicom.stacks import Stack, find_stacks
from cvd_core.imaging.readers.dicom.volume import off_grid_slices, read_volume, slice_positions_mm
from cvd_core.imaging.readers.options import ChoiceError, ReadOptions
from cvd_core.imaging.readers.wording import counted, damaged, listed
from cvd_core.imaging.sources import CARRIED_KEYWORDS, LPS_TO_RAS, DicomSource
from cvd_core.imaging.study import HEART_RATE_BPM, PIXEL_MM, SLICE_MM, Choice, Geometry, Study, within

_MS_A_MINUTE = 60_000


def read_dicom(files: Sequence[InputFile], options: ReadOptions) -> Study:
    opened = list(open_files(files))
    refuse_two_patients(opened)
    images, notes = _usable_images(opened)
    stacks = find_stacks(find_loops(images))
    choices = _choices(stacks)
    chosen = _choose(stacks, choices, options.stack)
    grid = build_grid(stacks[chosen])
    source = _source(grid)
    notes += [*_stack_notes(stacks, choices, chosen), *grid.notes]
    if source.resampled:
        slices = listed(str(number + 1) for number in source.resampled)
        notes.append(
            f"Resampled onto the grid of the others, from another matrix or rotation: slice {slices}."
        )
    return Study(
        pixels=read_volume(grid),
        geometry=_geometry(grid, source),
        patient=patient_of(grid.model.first.attributes),
        notes=tuple(notes),
        stacks=choices,
        stack=choices[chosen].value,
        source=source,
    )


def _usable_images(files: list[DicomFile]) -> tuple[list[Image], list[str]]:
    unused = defaultdict(list)
    images: dict[tuple[object, ...], Image] = {}
    for file in files:
        if reason := _why_unusable(file):
            unused[reason].append(file.name)
            continue
        for image in images_in(file):
            identity = (image.reference, image.position_mm, image.trigger_ms)
            if images.setdefault(identity if image.reference.instance_uid else (image,), image) is not image:
                unused["copies of other images"].append(file.name)
        limits.FILES.check(len(images), "The upload, counting each frame as a file,")
    placed = [image for image in images.values() if image.position_mm]
    if unplaced := {image.file.name for image in images.values() if not image.position_mm}:
        if placed or len(unplaced) > 1:
            unused["without a position"] += unplaced
        else:
            placed = list(images.values())
    reasons = [f"{counted(len(set(names)), 'file')} ({reason})" for reason, names in sorted(unused.items())]
    if not placed:
        raise InputError(
            f"There is no MR image to place in a stack, only {listed(reasons)}. Export the cine."
        )
    return placed, [f"Left out {listed(reasons)}."] if reasons else []


def _why_unusable(file: DicomFile) -> str:
    attributes, kind = file.attributes, UID(file.class_uid).name
    if file.pixel_data is None:
        if "Image Storage" in kind or not (attributes.text("SeriesInstanceUID") or "Directory" in kind):
            raise damaged(file.name, "it ends before its pixels")
        return kind.removesuffix(" Storage") or "no image"
    modality = attributes.text("Modality")
    if modality not in ("MR", "OT", ""):
        return f"modality {modality}, not MR"
    if attributes.integer("SamplesPerPixel") > 1 or "PALETTE" in attributes.text("PhotometricInterpretation"):
        return "in colour"
    return ""


def _choices(stacks: list[Stack]) -> tuple[Choice, ...]:
    dated = len({stack.date for stack in stacks}) > 1
    return tuple(
        Choice(str(number), f"{stack.label}, of {stack.date}" if dated else stack.label)
        for number, stack in enumerate(stacks, 1)
    )


def _choose(stacks: list[Stack], choices: tuple[Choice, ...], wanted: str | None) -> int:
    values = [choice.value for choice in choices]
    if wanted in values:
        return values.index(wanted)
    if wanted is not None:
        raise ChoiceError(f"There is no stack {wanted}.", "stack", choices)
    if len({stack.date for stack in stacks if stack.is_whole_cine}) > 1:
        raise ChoiceError("The files hold cine stacks from more than one day.", "stack", choices)
    return 0


def _stack_notes(stacks: list[Stack], choices: tuple[Choice, ...], chosen: int) -> list[str]:
    notes = []
    if len(stacks) > 1:
        names = [f"stack {choice.value} ({choice.label})" for choice in choices]
        notes.append(f"Read {names.pop(chosen)}. Left out {listed(names)}.")
    if stacks[chosen].looks_long_axis:
        notes.append("By its name or orientation this is not a short-axis cine, which the measurements need.")
    return notes


def _source(grid: Grid) -> DicomSource:
    text = grid.model.first.attributes.text
    return DicomSource(
        attributes={
            keyword: "" if keyword.endswith("Date") and not valid_date(text(keyword)) else text(keyword)
            for keyword in CARRIED_KEYWORDS
        },
        positions_mm=slice_positions_mm(grid),
        images=tuple(tuple(image.reference for image in loop.images) for loop in grid.loops),
        resampled=off_grid_slices(grid),
    )


def _geometry(grid: Grid, source: DicomSource) -> Geometry:
    model = grid.model.first
    x_mm, y_mm = (within(mm, PIXEL_MM) for mm in model.pixel_mm or (0, 0))
    times_ms = trigger_times_ms(grid.loops)
    placed = bool(source.positions_mm)
    return Geometry(
        pixel_mm=(x_mm, y_mm) if x_mm and y_mm else None,
        slice_mm=within(grid.pitch_mm, SLICE_MM),
        thickness_mm=within(model.attributes.number("SliceThickness"), SLICE_MM),
        directions=tuple(map(tuple, (model.axes * LPS_TO_RAS).tolist())) if placed else None,
        origin_mm=tuple((LPS_TO_RAS * source.positions_mm[0]).tolist()) if placed else Geometry.origin_mm,
        frame_times_ms=None if times_ms is None else tuple(np.median(times_ms, axis=0).round(3).tolist()),
        heart_rate_bpm=_heart_rate_bpm(grid),
    )


def _heart_rate_bpm(grid: Grid) -> float | None:
    """The median over the slices, each of which was a breath-hold of its own."""
    rates = []
    for loop in grid.loops:
        number = loop.first.attributes.number
        interval_ms = number("NominalInterval") or number(
            "RRIntervalTimeNominal", "CardiacRRIntervalSpecified"
        )
        from_interval = within(_MS_A_MINUTE / interval_ms, HEART_RATE_BPM) if interval_ms else None
        if rate := within(number("HeartRate"), HEART_RATE_BPM) or from_interval:
            rates.append(rate)
    return round(median(rates), 1) if rates else None
