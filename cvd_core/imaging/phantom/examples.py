"""The studies that the page offers: the phantom, and public ones where `CVD_DATA` names their folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cvd_core.files import InputFile
from cvd_core.imaging.readers.folders import files_under
from cvd_core.paths import public_data


@dataclass(frozen=True)
class Example:
    label: str
    path: Path | None = None
    """None for the phantom, which is generated."""

    @property
    def synthetic(self) -> bool:
        return self.path is None

    def files(self) -> Sequence[InputFile]:
        if self.path is not None:
            return files_under(self.path)
        from cvd_core.imaging.phantom.scan import phantom_files

        return phantom_files()


def examples() -> list[Example]:
    found = [Example("Synthetic phantom: a generated, beating heart")]
    if data := public_data():
        cines, pairs = sorted(data.glob("sunnybrook/*.zip")), sorted(data.glob("acdc/train/patient*"))
        found += [Example(f"Sunnybrook {path.stem}: whole DICOM cine", path) for path in cines]
        found += [Example(f"ACDC {path.name}: ED and ES, from the training set", path) for path in pairs]
    return found
