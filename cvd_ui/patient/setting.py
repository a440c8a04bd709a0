"""The choice of model and of clinical setting. Both carry over from one case to the next."""

import streamlit as st

from cvd_core.risk import eligibility, recalibration
from cvd_core.risk.options import OUTPATIENT_SOURCE, RiskOptions
from cvd_core.risk.population import is_coronary
from cvd_core.systems.trained import ModelCard, list_models, load_model
from cvd_ui.draw import plain, user_errors
from cvd_ui.records.upload import upload_records
from cvd_ui.session import case_key, current_case, owner

_HELP = (
    "The same findings mean less where the disease is rarer, so the probability is adjusted to the setting. "
    f"Outpatient clinic: {OUTPATIENT_SOURCE}"
)


def choose_model() -> ModelCard:
    cards = {card.name: card for card in list_models(owner())}
    key, last = case_key("model"), _last_options().model
    if _carry_over(key, last) not in cards:
        st.warning(plain(f"The model {last} is not available here, so the default model is shown."))
        st.session_state[key] = "default"
    return cards[st.selectbox("Model", cards, format_func=lambda name: cards[name].title, key=key)]


def choose_setting(model: ModelCard) -> str:
    settings = {"cohort": "As in training", "local": "Local prevalence"}
    if is_coronary(model):
        settings = {"outpatient": "Outpatient clinic", **settings, "cohort": "Referred for angiography"}
    if eligibility.reads_patient_record(model):
        settings["site"] = "Own outcomes"
    key, last = case_key("setting"), _last_options()
    chosen = "site" if last.recalibration else "local" if last.prevalence else last.setting
    if _carry_over(key, chosen) not in settings:
        st.session_state[key] = "cohort"
    st.segmented_control(
        "Setting", settings, format_func=settings.__getitem__, required=True, key=key, help=_HELP
    )
    return st.session_state[key]


def complete(model: ModelCard, setting: str) -> RiskOptions | None:
    """Ask for what the setting still needs. Once there is nothing, the options become the case's."""
    options: RiskOptions | None
    if setting == "local":
        options = _local(model)
    elif setting == "site":
        options = _site(model)
    else:
        options = RiskOptions(model.name, setting)
    if options:
        current_case().risk_options = st.session_state["risk-options"] = options
    return options


def _carry_over(key: str, initial: object) -> object:
    """One key on two pages names two widgets, and the second sees the value only if it is set again."""
    st.session_state[key] = st.session_state.get(key, initial)
    return st.session_state[key]


def _last_options() -> RiskOptions:
    return current_case().risk_options or st.session_state.get("risk-options") or RiskOptions()


def _local(model: ModelCard) -> RiskOptions | None:
    key, last = case_key("prevalence"), _last_options().prevalence
    _carry_over(key, last and 100 * last)
    percent = st.number_input("Local prevalence (%)", value=None, step=1.0, format="%g", key=key, width=220)
    if percent is not None and 0 < percent < 100:
        return RiskOptions(model.name, prevalence=percent / 100)
    st.info(
        "Enter how many in 100 of the patients seen in this setting have the outcome: above 0, below 100."
    )
    return None


def _site(model: ModelCard) -> RiskOptions | None:
    path, site = recalibration.saved_path(model, owner()), _last_options().recalibration
    if site is None or site.model_version != model.version:
        site = None
        with user_errors():
            site = recalibration.read_recalibration(path) if path.is_file() else None
    with st.expander("Recalibrate on this site's outcomes", expanded=site is None), user_errors():
        if site:
            st.caption(f"In use. {recalibration.describe(site)}")
        records = upload_records(case_key("outcomes"), label="Past patients, with a column for the outcome")
        if records is not None:
            fitted = recalibration.recalibrate(load_model(model.name, owner()), records)
            if fitted != site:
                st.write(recalibration.describe(fitted))
                if st.button("Save and use", type="primary", help="Saves these few numbers, and no patient."):
                    recalibration.write_recalibration(fitted, path)
                    current_case().risk_options = RiskOptions(model.name, recalibration=fitted)
                    st.rerun()
    return RiskOptions(model.name, recalibration=site) if site else None
