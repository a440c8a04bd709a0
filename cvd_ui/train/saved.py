"""The visitor's saved models."""

import streamlit as st

from cvd_core.systems.registry import SYSTEMS
from cvd_core.systems.trained import delete_model, list_models
from cvd_ui.draw import plain
from cvd_ui.session import owner


def draw() -> None:
    cards = [card for card in list_models(owner()) if not card.shipped]
    if not cards:
        return
    with st.expander("Saved models"):
        for card in cards:
            with st.container(horizontal=True, vertical_alignment="center"):
                about = f"{SYSTEMS[card.system].title} for {card.outcome}, from {card.n_rows:,} rows"
                st.markdown(f"**{plain(card.name)}**: {plain(about)}", width="stretch")
                st.popover("Delete", key=f"train:delete:{card.name}").button(
                    "Delete for good",
                    key=f"train:confirm:{card.name}",
                    on_click=delete_model,
                    args=(card.name, owner()),
                )
