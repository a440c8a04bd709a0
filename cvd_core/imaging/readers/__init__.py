"""Reading studies. Each format's library is imported only when a file of that format arrives."""

from cvd_core.imaging.readers.folders import files_under
from cvd_core.imaging.readers.options import ChoiceError, ReadOptions
from cvd_core.imaging.readers.reader import read_study

__all__ = ["ChoiceError", "ReadOptions", "files_under", "read_study"]
