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
    "buildings_women": "Buildings and rooms among women’s places",
    "buildings_men": "Buildings and rooms among men’s places",
    "buildings_gap": "Buildings and rooms, women’s share less men’s",
}
_OTHERS = {
    "event_distance": "Tokens per event",
    "n_characters": "Characters with a tie",
    "places_women": "Places per woman",
    "places_men": "Places per man",
    "places_gap": "Places per woman, less those per man",
    "places_per_1000_mentions_women": "Places per 1,000 mentions of women",
    "places_per_1000_mentions_men": "Places per 1,000 mentions of men",
    "places_per_1000_mentions_gap": "Places per 1,000 mentions, women’s less men’s",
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
