"""Cross-validating the image branch by patient, and classifying the patients whose class is blank."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cvd_core.evaluation.crossval import Progress
from cvd_core.evaluation.splits import holdout, stratified_folds
from cvd_core.systems.attention_system import VALIDATION_SHARE
from cvd_core.systems.class_scores import class_scores
from cvd_core.systems.da_resbigru import DaResBiGru
from cvd_core.systems.image.branch import ImageFeatures, PairedResBiGru
from cvd_core.systems.image.cohort import ImageCohort
from cvd_core.systems.image.vgg import NarrowVgg, PretrainedVgg

_CELLS_A_SIDE = 7


@dataclass(frozen=True)
class Experiment:
    """`epochs` are the narrow VGG19's; `tuner` is the classifiers', or None."""

    effort: str = "quick"
    folds: int = 5
    seed: int = 0
    pretrained: PretrainedVgg | None = None
    epochs: int | None = None
    tuner: str | None = "ber"

    def run(self, cohort: ImageCohort, progress: Progress) -> dict[str, Any]:
        """Every patient is predicted by a model that has never seen them."""
        known, unknown = np.flatnonzero(cohort.y >= 0), np.flatnonzero(cohort.y < 0)
        folds = stratified_folds(cohort.y[known], self.folds, seed=self.seed)
        splits = [(known[train], known[test]) for train, test in folds] + [(known, unknown)] * bool(
            len(unknown)
        )
        branches = ("image", "table", "fused") if cohort.fields else ("image",)
        probabilities = np.empty((len(branches), len(cohort.y), len(cohort.classes)))
        attention = np.empty((len(cohort.y), _CELLS_A_SIDE**2))
        for done, (train, test) in enumerate(splits):
            progress(done, len(splits))
            probabilities[:, test], attention[test] = self._predict(cohort, train, test)
        progress(len(splits), len(splits))
        by_branch = dict(zip(branches, probabilities, strict=True))
        return {
            "features": (self.pretrained or NarrowVgg).description,
            "pretrained": self.pretrained is not None,
            "effort": self.effort,
            "folds": self.folds,
            "n_patients": len(known),
            "fused_columns": [field.name for field in cohort.fields],
            "scores": {
                name: class_scores(cohort.y[known], p[known], cohort.classes) for name, p in by_branch.items()
            },
            "patients": [_patient(cohort, at, by_branch, attention[at]) for at in range(len(cohort.y))],
        }

    def _predict(
        self, cohort: ImageCohort, train: np.ndarray, test: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The test patients' probabilities (branch, patient, class), and attention on their image cells."""
        y, table, rng = cohort.y[train], cohort.table[train], np.random.default_rng(self.seed)
        split = holdout(y, VALIDATION_SHARE, self.seed)
        patients, unseen = ([cohort.patients[at] for at in part] for part in (train, test))
        features = ImageFeatures.fit(patients, y, split, self.effort, rng, self.pretrained, self.epochs)
        cells, asked = features(patients), (features(unseen), cohort.table[test])
        image = PairedResBiGru((), self.effort, self.seed, self.tuner).fit_paired(cells, table, y, split)
        probabilities = [image.predict_paired(*asked)]
        if cohort.fields:
            settings = cohort.fields, self.effort, self.seed, self.tuner
            probabilities.append(DaResBiGru(*settings).fit(table, y).predict_proba(cohort.table[test]))
            probabilities.append(
                PairedResBiGru(*settings).fit_paired(cells, table, y, split).predict_paired(*asked)
            )
        return np.array(probabilities), image.paired_attention(*asked)


def _patient(
    cohort: ImageCohort, at: int, by_branch: dict[str, np.ndarray], attention: np.ndarray
) -> dict[str, Any]:
    return {
        "patient": cohort.names[at],
        "class": cohort.classes[cohort.y[at]] if cohort.y[at] >= 0 else None,
        "probabilities": {
            name: dict(zip(cohort.classes, p[at].round(4).tolist(), strict=True))
            for name, p in by_branch.items()
        },
        "image_attention": attention.reshape(_CELLS_A_SIDE, -1).round(4).tolist(),
    }
