"""Every system by name. A system's module is imported only when it is used."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from cvd_core.optimizers.contract import check_choice

if TYPE_CHECKING:
    from cvd_core.records.field import Field

EFFORTS = ("quick", "paper")


@dataclass(frozen=True)
class Entry:
    """`kind` is "default", "paper" or "baseline". With `holds_rows`, a fitted model contains patients."""

    title: str
    kind: str
    location: str
    holds_rows: bool = False

    def load(self) -> type:
        module, name = self.location.split(":")
        return getattr(import_module(f"cvd_core.{module}"), name)


SYSTEMS = {
    "default": Entry("Default model", "default", "risk.default_model:DefaultRiskModel"),
    "pcso-xai": Entry("PCSO-XAI", "paper", "systems.pcso_xai:PcsoXai"),
    "da-resbigru": Entry("DA-ResBiGRU", "paper", "systems.da_resbigru:DaResBiGru"),
    "efoa-pcnn": Entry("EFOA-PCNN", "paper", "systems.efoa_pcnn:EfoaPcnn"),
    "aco-dlenn": Entry("ACO-DLENN", "paper", "systems.aco_dlenn:AcoDlenn"),
    "gwo-ann": Entry("GWO-ANN", "paper", "systems.gwo_ann:GwoAnn"),
    "logistic": Entry("Logistic regression", "baseline", "systems.baselines.logistic:Logistic"),
    "svm": Entry("Support vector machine", "baseline", "systems.baselines.svm:Svm", holds_rows=True),
    "tree": Entry("Decision tree", "baseline", "systems.baselines.trees:Tree"),
    "forest": Entry("Random forest", "baseline", "systems.baselines.trees:Forest"),
    "adaboost": Entry("AdaBoost", "baseline", "systems.baselines.trees:AdaBoost"),
    "boosting": Entry("Gradient boosting", "baseline", "systems.baselines.trees:Boosting"),
    "mlp": Entry("Multilayer perceptron", "baseline", "systems.baselines.mlp:Mlp"),
    "lstm": Entry("LSTM", "baseline", "systems.baselines.lstm:Lstm"),
}


def make_system(
    name: str, fields: Sequence["Field"], effort: str = "quick", seed: int = 0, **options: Any
) -> Any:
    """An unfitted scikit-learn classifier for a table of `fields`. `options` are the system's parameters."""
    check_choice("system", name, SYSTEMS)
    check_choice("effort", effort, EFFORTS)
    system = SYSTEMS[name].load()(fields=tuple(fields), effort=effort, seed=seed)
    for option in options:
        check_choice(f"option of {name}", option, system.get_params())
    return system.set_params(**options)
