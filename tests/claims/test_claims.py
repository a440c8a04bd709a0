import pytest

from cvd_core.claims import cohorts, measure, report
from cvd_core.claims.document import claims_page
from cvd_core.claims.ledger import Ledger
from cvd_core.claims.paper import choices
from cvd_core.claims.runs import MEMORISER, Run, execute
from cvd_core.errors import InputError
from cvd_core.paths import dashboard_root
from cvd_core.training.shipped import FOLDER


def ignore(done, total):
    pass


def test_the_shipped_measurements_are_those_of_the_shipped_models():
    assert measure.outstanding(Ledger.read(FOLDER), measure.everything()) == [], "run cvd claims"


def test_the_page_in_the_docs_is_drawn_from_the_shipped_measurements():
    assert (dashboard_root() / "docs/claims.md").read_text(encoding="utf-8") == claims_page(
        Ledger.read(FOLDER)
    )


def test_the_papers_tables_have_their_published_sizes(data):
    sizes = {
        table: [len(cohorts.load(table, distinct).y) for distinct in (False, True)]
        for table in cohorts.SOURCES
    }
    assert sizes == {
        "1025": [1025, 302],
        "769": [769, 228],
        "1190": [1190, 918],
        "918": [918] * 2,
        "297": [297] * 2,
    }


def test_duplicates_alone_give_a_near_perfect_score(data):
    leaky, clean = (execute(Run(MEMORISER, "1025", 1, 80, without_duplicates=each)) for each in (False, True))
    assert leaky["seen_share"] > 0.95 and leaky["estimates"]["accuracy"][0] > 0.97
    assert clean["seen_share"] == 0 and clean["estimates"]["accuracy"][0] < 0.9


def test_an_interrupted_measurement_resumes_and_a_changed_model_is_measured_again(tmp_path):
    work = [Run("logistic", folds=2), Run("tree", folds=2)]

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        measure.measure_all(Ledger.read(tmp_path), work, 1, interrupt)
    ledger = Ledger.read(tmp_path)
    assert measure.outstanding(ledger, work) == work[1:]
    measure.measure_all(ledger, work, 1, ignore)
    ledger = Ledger.read(tmp_path)
    assert measure.outstanding(ledger, work) == []
    ledger[work[0]]["model_version"] = "older"
    assert measure.outstanding(ledger, work) == work[:1]


def test_a_rival_that_beats_the_papers_optimizer_is_named(tmp_path):
    analysis = choices(
        "Trainer", "gwo-ann", ("Starved", {"budget": 30}, None), ("Fed", {"budget": 1500}, None)
    )
    ledger = Ledger.read(tmp_path)
    measure.measure_all(ledger, [trial.run for trial in analysis.trials], 1, ignore)
    assert "AUC is higher with Fed" in report.analysis_note(ledger, analysis)


def test_a_newer_ledger_is_refused(tmp_path):
    (tmp_path / "claims.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer version"):
        Ledger.read(tmp_path)
