"""Files as scanners and converters write them, made with pydicom and nibabel from known pixels."""

import gzip
import io
import zipfile

import nibabel
import numpy as np
from PIL import Image
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, MRImageStorage, generate_uid

from cvd_core.files import InputFile

SHORT_AXIS = (0.6, 0.8, 0.0, -0.36, 0.27, -0.893029)
LONG_AXIS = (0.72, -0.54, -0.43589, 0.6, 0.8, 0.0)
AXIAL = (1, 0, 0, 0, 1, 0)
CORNER_MM = np.array([-40.0, -90.0, 120.0])
STUDY_UID, FRAME_OF_REFERENCE_UID = generate_uid(), generate_uid()


def cine(slices=5, frames=4, size=(36, 33), seed=0):
    """(x, y, slice, frame), with every image unlike the others and a black pixel in each."""
    pixels = np.random.default_rng(seed).integers(1, 1000, (*size, slices, frames), dtype=np.uint16)
    pixels[0, 0] = 0
    return pixels


def labels(shape, seed=1):
    return np.random.default_rng(seed).integers(0, 4, shape, dtype=np.uint8)


def normal(orientation=SHORT_AXIS):
    return np.cross(orientation[:3], orientation[3:])


def series(pixels, number=1, depths_mm=None, orientation=SHORT_AXIS, step_ms=40, minute=None, **attributes):
    """Classic data sets, by slice and then frame. An attribute given as None is left out."""
    series_uid, datasets = generate_uid(), []
    depths_mm = 10 * np.arange(pixels.shape[2]) if depths_mm is None else depths_mm
    for slice_, frame in np.ndindex(pixels.shape[2:]):
        image = Dataset()
        image.file_meta = FileMetaDataset()
        image.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        position_mm = CORNER_MM + depths_mm[slice_] * normal(orientation)
        values = {
            **{"SOPClassUID": MRImageStorage, "SOPInstanceUID": generate_uid(), "Modality": "MR"},
            **{"PatientID": "P1", "PatientName": "Test^One", "PatientSex": "F", "PatientBirthDate": ""},
            **{"StudyInstanceUID": STUDY_UID, "StudyDate": "20240102", "StudyTime": "090000", "StudyID": "1"},
            **{"AccessionNumber": "", "FrameOfReferenceUID": FRAME_OF_REFERENCE_UID, "Manufacturer": "Test"},
            **{"SeriesInstanceUID": series_uid, "SeriesNumber": number, "InstanceNumber": len(datasets) + 1},
            "ImageType": ["ORIGINAL", "PRIMARY", "M"],
            "AcquisitionTime": f"10{number if minute is None else minute:02}00",
            "ImagePositionPatient": position_mm.round(4).tolist(),
            "ImageOrientationPatient": list(orientation),
            **{"PixelSpacing": [1.5, 1.5], "SliceThickness": 8, "TriggerTime": step_ms * frame},
            **attributes,
        }
        image.update({keyword: value for keyword, value in values.items() if value is not None})
        plane = np.ascontiguousarray(pixels[:, :, slice_, frame].T)
        photometric = attributes.get("PhotometricInterpretation", "MONOCHROME2")
        image.set_pixel_data(plane, photometric, 8 * plane.itemsize, generate_instance_uid=False)
        datasets.append(image)
    return datasets


def series_per_slice(pixels, first_number=5):
    return [
        image
        for slice_ in range(pixels.shape[2])
        for image in series(
            pixels[:, :, [slice_]], first_number + slice_, [10 * slice_], SeriesDescription=f"cine_{slice_}"
        )
    ]


def item(**attributes):
    dataset = Dataset()
    dataset.update(attributes)
    return [dataset]


def enhanced(pixels, seed=0):
    """One Enhanced MR data set, whose frames are stored in a random order."""
    images = series(pixels)
    images = [images[at] for at in np.random.default_rng(seed).permutation(len(images))]
    (dataset,) = series(
        pixels[:, :, :1, :1],
        SOPClassUID="1.2.840.10008.5.1.4.1.1.4.1",
        **dict.fromkeys(("ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing", "TriggerTime")),
    )
    dataset.SharedFunctionalGroupsSequence = item(
        PixelMeasuresSequence=item(PixelSpacing=[1.5, 1.5], SliceThickness=8),
        PlaneOrientationSequence=item(ImageOrientationPatient=list(SHORT_AXIS)),
    )
    dataset.PerFrameFunctionalGroupsSequence = [
        item(
            PlanePositionSequence=item(ImagePositionPatient=image.ImagePositionPatient),
            CardiacSynchronizationSequence=item(
                NominalCardiacTriggerDelayTime=float(image.TriggerTime), RRIntervalTimeNominal=800.0
            ),
        )[0]
        for image in images
    ]
    dataset.set_pixel_data(np.array([image.pixel_array for image in images]), "MONOCHROME2", 16)
    return dataset


def saved(datasets, **options):
    """Files with no extension, whose names run against the order of the images."""
    files = []
    for number, dataset in enumerate(datasets):
        stream = io.BytesIO()
        dataset.save_as(stream, **{"enforce_file_format": True, **options})
        files.append(InputFile(f"export/IM{len(datasets) - number}", stream.getvalue()))
    return files


def zipped(files, name="study.zip", method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for file in files:
            archive.writestr(file.name, file.data)
    return InputFile(name, stream.getvalue())


def oblique_affine(spacing_mm=(1.25, 1.5, 10)):
    affine = np.eye(4)
    affine[:3, :3] = np.array([SHORT_AXIS[:3], SHORT_AXIS[3:], normal()]).T * spacing_mm
    affine[:3, 3] = CORNER_MM
    return np.diag([-1, -1, 1, 1]) @ affine


def nifti_image(pixels, affine=None, pixdim=None, unit=None):
    image = nibabel.Nifti1Image(pixels, oblique_affine() if affine is None else affine)
    if pixdim is not None:
        image.header["pixdim"][1:4] = pixdim
    image.header.set_xyzt_units(unit)
    return image


def acdc_image(pixels):
    return nifti_image(pixels, np.diag([-1.0, -1, 1, 1]), pixdim=(1.25, 1.5, 10))


def nifti_file(image, name="cine.nii.gz"):
    return InputFile(name, gzip.compress(image.to_bytes(), 1) if name.endswith(".gz") else image.to_bytes())


def opened_nifti(data):
    return nibabel.Nifti1Image.from_bytes(gzip.decompress(data))


def picture(array, name="slice.png"):
    stream = io.BytesIO()
    Image.fromarray(array).save(stream, "PNG" if name.endswith(".png") else "JPEG", quality=100, dpi=(96, 96))
    return InputFile(name, stream.getvalue())


def write(files, folder):
    for file in files:
        (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
        (folder / file.name).write_bytes(file.data)
    return [folder / file.name for file in files]
