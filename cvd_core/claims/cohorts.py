"""The tables that the papers used, as they used them: duplicates, zeros and filled-in cells included."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.paths import public_data
from cvd_core.records.tables import read_table
from cvd_core.systems.outliers import inliers
from cvd_core.training.columns import infer_fields
from cvd_core.training.dataset import Dataset, bundled_dataset

BUNDLED = "bundled"


@dataclass(frozen=True)
class Source:
    """The outcome is the last column. `path` lies under the folder of public data."""

    title: str
    path: str
    only_inliers: bool = False


SOURCES = {
    "1025": Source("1,025-row table", "tables/copies/kaggle1025.csv"),
    "769": Source("1,025-row table after its IQR filter", "tables/copies/kaggle1025.csv", only_inliers=True),
    "1190": Source("1,190-row table", "tables/copies/combined1190.csv"),
    "918": Source("918-row table with filled-in cells", "tables/copies/fedesoriano918.csv"),
    "297": Source("Cleveland's 297 complete rows", "tables/uci/processed.cleveland.data"),
}


def title_of(table: str) -> str:
    return "bundled cohort" if table == BUNDLED else SOURCES[table].title


@cache
def load(table: str, without_duplicates: bool) -> Dataset:
    if table == BUNDLED:
        return bundled_dataset()
    source, folder = SOURCES[table], public_data()
    if folder is None:
        raise InputError(f"Set CVD_DATA to the folder of public data, which has {source.path}.")
    rows = read_table(InputFile.read(folder / source.path)).dropna()
    if source.only_inliers:
        rows = rows[inliers(rows.to_numpy(float))]
    if without_duplicates:
        rows = rows.drop_duplicates()
    fields, X = infer_fields(rows.iloc[:, :-1])
    with_zeros_as_measured = X.fillna(0)
    y = np.minimum(rows.iloc[:, -1].to_numpy(int), 1)
    return Dataset(source.title, fields, with_zeros_as_measured, y, "target", pd.DataFrame())
