"""The model card."""

import streamlit as st

from cvd_core.paths import asset
from cvd_core.systems.trained import ModelCard, load_model
from cvd_core.training.card import CHECKLIST, card_text, model_card
from cvd_core.training.shipped import validation_of
from cvd_ui.draw import plain
from cvd_ui.session import owner

_READING_WIDTH = 900


def draw(card: ModelCard) -> None:
    with st.container(width=_READING_WIDTH):
        written = asset("cards", f"{card.name}.md")
        if card.shipped and written.is_file():
            text = written.read_text(encoding="utf-8")
            st.download_button("Download the card", text, f"{card.name}-card.md", on_click="ignore")
            st.markdown(text)
        else:
            _draw_generated(card)


def _draw_generated(card: ModelCard) -> None:
    validation = validation_of(card)
    if validation is None:
        st.info("A card is written from a model's cross-validation, and this model has none.")
        return
    sections = model_card(load_model(card.name, owner()), validation)
    text = card_text(card.title, sections)
    st.download_button("Download the card", text, f"{card.name}-card.txt", on_click="ignore")
    for section in sections:
        st.markdown(f"**{section.title}** :small[:gray[TRIPOD+AI {section.items}]]  \n{plain(section.text)}")
        if section.table is not None:
            st.dataframe(section.table, hide_index=True, height="content", row_height=28)
    st.caption(CHECKLIST)
