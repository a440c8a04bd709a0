from concurrent.futures import CancelledError

import pytest

from cvd_core.errors import InputError
from cvd_core.training.dataset import prepare_dataset
from cvd_core.training.job import TrainingJob
from cvd_core.training.validation import Protocol
from tests.training.cohorts import ward_cohort

DATASET = prepare_dataset(ward_cohort(), "event")


def test_a_job_counts_its_folds_and_its_final_fit():
    job = TrainingJob(DATASET, Protocol("logistic", folds=3))
    assert job.future.result(60).n_rows == 200
    assert (job.done, job.total) == (4, 4)


def test_a_cancelled_job_stops_early():
    job = TrainingJob(DATASET, Protocol("forest", repeats=100))
    job.cancel()
    with pytest.raises(CancelledError):
        job.future.result(60)
    assert job.done < 100


def test_a_refusal_reaches_the_jobs_owner():
    with pytest.raises(InputError, match="150 folds need"):
        TrainingJob(DATASET, Protocol("logistic", folds=150)).future.result(60)
