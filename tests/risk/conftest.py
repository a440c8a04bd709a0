import pytest

from cvd_core.systems.trained import load_model
from cvd_core.training.dataset import bundled_dataset


@pytest.fixture(scope="session")
def cohort():
    return bundled_dataset()


@pytest.fixture(scope="session")
def model():
    return load_model("default")
