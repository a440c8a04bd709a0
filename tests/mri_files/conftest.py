import pytest

from cvd_core.imaging.phantom.scan import phantom_files
from cvd_core.imaging.readers import read_study


@pytest.fixture(scope="session")
def phantom():
    return read_study(phantom_files())
