"""The five papers: what each reports, and the runs that stand beside it."""

from dataclasses import replace

from cvd_core.claims.cohorts import BUNDLED, title_of
from cvd_core.claims.paper import Analysis, Paper, Trial, choices
from cvd_core.claims.runs import MEMORISER, Run
from cvd_core.systems.registry import SYSTEMS

_UNTUNED = {"search_features": False, "search_settings": False, "search_weights": False}


def _sweep(title: str, table: str, runs: dict[str, Run], reported: dict[str, float]) -> Analysis:
    """Each run on the bundled cohort, and on the paper's `table` too where the paper's figure is known."""
    its_own = [
        Trial(f"{label}, {title_of(table)}", replace(runs[label], table=table), said)
        for label, said in reported.items()
    ]
    return Analysis(
        title, [*its_own, *(Trial(f"{label}, {title_of(BUNDLED)}", run) for label, run in runs.items())]
    )


def _shares(system: str, *percents: int) -> dict[str, Run]:
    return {f"{percent}%": Run(system, training_percent=percent) for percent in percents}


def _folds(system: str, *counts: int) -> dict[str, Run]:
    return {f"{count} folds": Run(system, folds=count) for count in counts}


_RATES_AND_BATCHES = [
    Trial(
        f"Rate {rate}, batch {batch}",
        Run("da-resbigru", folds=3, options={"tuner": None, "learning_rate": rate, "batch_size": batch}),
    )
    for rate in (0.001, 0.01, 0.1)
    for batch in (8, 16)
]
_ACO = Run("aco-dlenn", "1190", 5, 80)

PAPERS = (
    Paper(
        "Predator crow search optimization with explainable AI for cardiac vascular disease classification "
        "(2025)",
        {"accuracy": 99.72, "sensitivity": 98.6, "precision": 96.47, "f1": 94.6},
        "An 80:20 split. It plots Cleveland and a second heart table, describes a 3,527-row cohort that we "
        "could not find, and does not say which gave the headline. We use the 1,025-row resample of "
        "Cleveland, on which such a figure can be reached.",
        "Its precision and recall give an F1 of 97.52, and 94.6 is below both. Its text on learning curves "
        "calls 99.72 the training accuracy.",
        Run("pcso-xai", "1025", 5, 80),
        [
            choices(
                "Trainer, untuned",
                "pcso-xai",
                ("PCSO", _UNTUNED | {"trainer": "pcso"}, 99.72),
                ("Adam", _UNTUNED | {"trainer": "adam"}, 96.3),
                ("RMSprop", _UNTUNED | {"trainer": "rmsprop"}, 94.1),
                ("SGD", _UNTUNED | {"trainer": "sgd"}, 92.5),
                ("Genetic algorithm", _UNTUNED | {"trainer": "ga"}, None),
                ("Random search", _UNTUNED | {"trainer": "random"}, None),
            ),
            choices(
                "Search for features, settings and weights",
                "pcso-xai",
                ("PCSO", {}, None),
                ("PCSO after grey wolf", {"optimizer": "pcso-gwo"}, None),
                ("Random search", {"optimizer": "random"}, None),
                ("No search", _UNTUNED | {"trainer": "adam"}, None),
            ),
            _sweep(
                "Training share",
                "1025",
                _shares("pcso-xai", 70, 80, 90),
                {"70%": 98.45, "80%": 99.72, "90%": 99.85},
            ),
            _sweep("Five folds", "1025", _folds("pcso-xai", 5), {"5 folds": 98.88}),
        ],
        splits_at_paper_effort=2,
    ),
    Paper(
        "Prescriptive analytics decision-making system for cardiovascular disease prediction in long COVID "
        "patients using advanced reinforcement learning algorithms",
        {
            "accuracy": 97.88,
            "sensitivity": 95.5,
            "specificity": 94.29,
            "precision": 96.68,
            "f1": 95.85,
            "auc": 95.39,
        },
        "The 1,025-row table, cut to 769 rows by an IQR filter on every column, and split 70:15:15.",
        "Its accuracy is above both its sensitivity and its specificity, which cannot be. The 769 rows hold "
        "228 distinct patients.",
        Run("da-resbigru", "769", 3, 85, options={"outliers": "none"}),
        [
            choices(
                "Tuner",
                "da-resbigru",
                ("Al-Biruni Earth radius", {}, 97.88),
                ("Ant lion", {"tuner": "alo"}, 86.14),
                ("Harris hawks", {"tuner": "hho"}, 84.44),
                ("Grey wolf", {"tuner": "gwo"}, 84.30),
                ("Particle swarm", {"tuner": "pso"}, 83.1),
                ("Grasshopper", {"tuner": "goa"}, 80.23),
                ("Random search", {"tuner": "random"}, None),
                ("No tuning", {"tuner": None}, None),
                folds=3,
            ),
            Analysis("Learning rate and batch size", _RATES_AND_BATCHES),
        ],
        splits_at_paper_effort=0,
    ),
    Paper(
        "Min-Max Filtering and Exponential Fossa Optimization Algorithm-Based Parallel Convolutional Neural "
        "Network for Heart Disease Detection (2025)",
        {"accuracy": 91.86, "sensitivity": 91.76, "specificity": 91.95, "f1": 92.39},
        "Nine folds of the 1,190-row table, which it calls Hungarian.",
        "The Hungarian cohort has 294 patients; 1,190 rows is a merged file with 272 duplicates. In three "
        "of its four main results, accuracy lies outside sensitivity and specificity.",
        Run("efoa-pcnn", "1190", 9),
        [
            choices(
                "Trainer",
                "efoa-pcnn",
                ("Exponential fossa", {}, None),
                ("Plain fossa", {"trainer": "foa"}, None),
                ("Genetic algorithm", {"trainer": "ga"}, None),
                ("Adam", {"trainer": "adam"}, None),
                ("Random search", {"trainer": "random"}, None),
            ),
            choices(
                "Features",
                "efoa-pcnn",
                ("Ten by chord distance", {}, None),
                ("The first ten, which it lists", {"selection": "first"}, None),
            ),
            _sweep("Training share", "1190", _shares("efoa-pcnn", 50, 60, 70, 80, 90), {"90%": 91.53}),
            _sweep("Number of folds", "1190", _folds("efoa-pcnn", 6, 7, 8, 9), {"9 folds": 91.86}),
            Analysis(
                "Cleveland's 297 complete rows",
                [
                    Trial("90% for training", Run("efoa-pcnn", "297", 5, 90), 91.33),
                    Trial("9 folds", Run("efoa-pcnn", "297", 9), 91.67),
                ],
            ),
        ],
        splits_at_paper_effort=9,
    ),
    Paper(
        "Intelligent cardiovascular disease diagnosis using deep learning enhanced neural network with ant "
        "colony optimization (2024)",
        {"accuracy": 99.71, "sensitivity": 99.71, "precision": 99.44, "f1": 99.83},
        "The 1,190-row table. It names no split, so we use 80:20.",
        "Its F is above both its precision and its recall. Its best confusion counts add up to nearly all "
        "1,190 rows, so training rows were scored.",
        _ACO,
        [
            choices(
                "Selection and tuning",
                "aco-dlenn",
                ("Ant colony, Bayesian tuning", {}, None),
                ("Ant colony, random tuning", {"tuner": "random"}, None),
                ("Ant colony, no tuning", {"tuner": None}, None),
                ("Every feature, Bayesian tuning", {"select_features": False}, None),
            )
        ],
        splits_at_paper_effort=1,
        further=[
            Trial(
                "Full search, training rows scored too",
                replace(_ACO, folds=1, effort="paper", scores_training_rows=True),
            )
        ],
    ),
    Paper(
        "Grey Wolf Optimization-Based Artificial Neural Network in the Development of an Automated Heart "
        "Disease Prediction Model (2024)",
        {"accuracy": 92.92, "sensitivity": 94.75, "specificity": 90.92, "f1": 96.06},
        "Cleveland and the merged 918-row table. The text that we had names no split, so we use 80:20 on the "
        "larger table.",
        "Its accuracy, sensitivity and specificity imply an F1 of 93.34. The merged table has no "
        "duplicates, but its blanks were filled in according to the outcome.",
        Run("gwo-ann", "918", 5, 80),
        [
            choices(
                "Trainer",
                "gwo-ann",
                ("Grey wolf", {}, None),
                ("Genetic algorithm", {"trainer": "ga"}, None),
                ("Adam", {"trainer": "adam"}, None),
                ("Random search", {"trainer": "random"}, None),
            ),
            choices(
                "Inputs",
                "gwo-ann",
                ("Five moments", {}, None),
                ("Moments and the attributes", {"inputs": "attributes+moments"}, None),
            ),
        ],
    ),
)

_REPORTED_BASELINES = {
    "svm": 82.45,
    "tree": 85.3,
    "forest": 86.52,
    "logistic": 86.66,
    "mlp": 88.36,
    "lstm": 93.4,
}
_BASELINES = {name: entry.title for name, entry in SYSTEMS.items() if entry.kind == "baseline"}

BASELINES = Analysis(
    "Baselines under the DA-ResBiGRU paper's protocol",
    [
        Trial(title, Run(name, "769", 5, 85), _REPORTED_BASELINES.get(name))
        for name, title in _BASELINES.items()
    ],
)
DUPLICATES = Analysis(
    "What duplicates are worth to an unpruned forest",
    [
        Trial(
            title_of(table) + ", without duplicates" * clean, Run(MEMORISER, table, without_duplicates=clean)
        )
        for table in ("1025", "1190")
        for clean in (False, True)
    ],
)


def all_runs() -> list[Run]:
    runs = [run for paper in PAPERS for run in paper.runs]
    runs += [trial.run for analysis in (BASELINES, DUPLICATES) for trial in analysis.trials]
    return list({run.key: run for run in runs}.values())
