"""What each measure is called in a figure, a page or a paragraph of methods."""

WITH_NARRATOR = "_with_narrator"
_PERCENTAGES = {
    "attention": "Women’s share of characterization",
    "characters": "Women’s share of characters",
    "speech": "Women’s share of speech",
    "attention_left_out": "Characterization left out",
    "characters_left_out": "Characters left out",
    "speech_left_out": "Speech left out",
    "accuracy": "Accuracy in telling women from men",
    "event_ratio": "Events per token",
    "implicit_women": "Women’s share of implicit passings",
    "explicit_women": "Women’s share of explicit passings",
    "implicit_propagators_women": "Women’s share of implicit propagators",
    "explicit_propagators_women": "Women’s share of explicit propagators",
    "quotes_women": "Women’s share of quotes",
}
_OTHERS = {
    "event_distance": "Tokens per event",
    "n_characters": "Characters with a tie",
    "n_ties": "Ties",
    "n_communities": "Communities",
    "efficiency_gap": "Propagators’ efficiency, less controls’",
}


def name_of(measure: str) -> str:
    plain = measure.removesuffix(WITH_NARRATOR)
    name = (_PERCENTAGES | _OTHERS).get(plain) or plain.replace("_", " ").capitalize()
    return name if plain == measure else f"{name}, with narrators"


def is_percentage(measure: str) -> bool:
    return measure.removesuffix(WITH_NARRATOR) in _PERCENTAGES
