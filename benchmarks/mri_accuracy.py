"""The MRI figures that `cvd score-unet` does not give. All but `pictures` need `CVD_DATA`.

python -m benchmarks.mri_accuracy sunnybrook [NETWORK]
python -m benchmarks.mri_accuracy pictures [NETWORK]
python -m benchmarks.mri_accuracy pattern FOLDER_FROM_CVD_BATCH
"""

import json
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import skimage.data
import sklearn.datasets
from PIL import Image

from cvd_core.evaluation.intervals import proportion
from cvd_core.evaluation.metrics import dice
from cvd_core.imaging.findings import findings
from cvd_core.imaging.readers import ReadOptions, files_under, read_study
from cvd_core.imaging.reading import analyse
from cvd_core.imaging.unet.result import LV
from cvd_core.imaging.unet.segment import segment
from cvd_core.paths import public_data

CINES = {"SCD0000101": (191.3, 141.3), "SCD0000301": (229.7, 179.6)}
"""EDV and ESV from the experts' polygons."""


def sunnybrook(network: str = "default") -> dict:
    """Each picture is outlined alone, and a patient's Dice pools all of their pictures."""
    root = public_data() / "sunnybrook"
    by_patient, no_heart = {}, 0
    for patient, names in pd.read_csv(root / "png/index.csv").groupby("patient")["file"]:
        studies = (read_study(files_under(root / "png/images" / name), ReadOptions(1.35)) for name in names)
        ours = [analyse(study, network).mask[:, :, 0, 0].T for study in studies]
        experts = [np.asarray(Image.open(root / "png/lv_cavity" / name)) > 0 for name in names]
        by_patient[patient] = round(dice(np.array(ours) == LV, np.array(experts)), 4)
        no_heart += sum(not mask.any() for mask in ours)
    report = {"mean_lv_dice": np.mean(list(by_patient.values())), "no_heart": no_heart, "dice": by_patient}
    for name, (edv, esv) in CINES.items():
        found = findings(analyse(read_study(files_under(root / f"{name}.zip")), network)).values
        experts = {"lv_edv_ml": edv, "lv_esv_ml": esv, "lv_ef_percent": 100 * (1 - esv / edv)}
        report[name] = {key: f"{found[key]:.1f}, experts {value:.1f}" for key, value in experts.items()}
    return report


def pictures(network: str = "default") -> dict:
    """The sample pictures that come with three of the dependencies, and their negatives. None has a heart."""
    folders = (
        skimage.data.__path__[0],
        sklearn.datasets.__path__[0],
        f"{matplotlib.get_data_path()}/sample_data",
    )
    paths = [
        path for folder in folders for path in Path(folder).rglob("*") if path.suffix in (".png", ".jpg")
    ]
    mistaken = []
    for path in paths:
        grey = np.asarray(Image.open(path).convert("L"))[..., None, None]
        both = {path.name: grey, f"negative of {path.name}": 255 - grey}
        mistaken += [name for name, image in both.items() if segment(image, None, network).heart_found]
    return {"pictures": 2 * len(paths), "taken_for_a_heart": mistaken}


def pattern(folder: str) -> dict:
    """The likeliest group against ACDC's diagnosis. A withheld pattern counts as wrong."""
    groups = pd.read_csv(public_data() / "acdc/patients.csv", index_col="patient")["group"]
    said = {
        path.parent.name: json.loads(path.read_bytes())["diagnosis"]
        for path in Path(folder).glob("*/measurements.json")
    }
    right = sum(max(shares, key=shares.get) == groups[name] for name, shares in said.items() if shares)
    withheld = list(said.values()).count(None)
    return {"patients": len(said), "withheld": withheld, "accuracy": proportion(right, len(said))}


if __name__ == "__main__":
    work = {each.__name__: each for each in (sunnybrook, pictures, pattern)}[sys.argv[1]]
    print(json.dumps(work(*sys.argv[2:]), indent=1))
