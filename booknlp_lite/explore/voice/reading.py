"""A book as the language model reads it: lower-case words, plain punctuation, and placeholders for names."""

import re

import numpy as np
import pandas as pd

from booknlp_lite.book.english import DOUBLE_MARKS, SINGLE_MARKS, TITLES, bare, is_dash
from booknlp_lite.store import Snapshot

PARAGRAPH = "\n\n"
STOPS = (".", "!", "?")
MARKS = (*STOPS, ",", ";", ":", "—", "…", "(", ")", "“", "”", PARAGRAPH)
CLITICS = ("’s", "’ll", "’ve", "’re", "’d", "’m", "’")
_RANKS = 5  # Of each kind of name, this many have a placeholder of their own, and the rest share one.
_HEADING_TOKENS = 12


def plain(word: str) -> str:
    """Lower case, with one spelling for each mark. Empty for a symbol that prose can do without."""
    word = word.lower().replace("'", "’")
    if is_dash(word) or word == "-":
        return "—"
    if re.fullmatch(r"[. ]{2,}", word):
        return "…"
    return word if word in MARKS or any(map(str.isalnum, word)) else ""


def read_book(snapshot: Snapshot, book_id: str) -> pd.DataFrame:
    """A row per token, by `token_id`, with its `key` and `speaker_id` (or -1).

    A name is one row, whose key is its placeholder, such as `<she 0 titled>`. Its `role` is `she 0`, and its
    `bearer` is who or what has the name. Each paragraph ends in a row of its own.
    """

    def read(name: str, columns: str) -> pd.DataFrame:
        return snapshot.table(name, book_ids=[book_id], columns=columns.split()).to_pandas()

    tokens = read(
        "tokens", "token_id start_char end_char sentence_id paragraph_id chapter_id word lemma upos xpos"
    )
    tokens["word"] = tokens["word"].str.replace("'", "’")
    tokens["key"] = tokens["word"].map({word: plain(word) for word in tokens["word"].unique()})
    _mark_quotes(tokens, read("quotes", "start_token end_token speaker_id"))
    _join_negations(tokens)
    mentions = read("mentions", "start_token end_token head_token type form character_id")
    cast = read("characters", "character_id gender is_alluded")
    tokens = _hide_names(tokens, mentions[mentions["form"] == "PROP"].merge(cast, "left", "character_id"))
    tokens = tokens[(tokens["key"] != "") & ~_is_heading(tokens)]
    ends = tokens.drop_duplicates("paragraph_id", keep="last")
    ends = ends.assign(key=PARAGRAPH, word=PARAGRAPH, upos="PUNCT", role=None, speaker_id=-1)
    return pd.concat([tokens, ends]).sort_index(kind="stable").assign(book_id=book_id)


def _mark_quotes(tokens: pd.DataFrame, quotes: pd.DataFrame) -> None:
    """Whatever marks the printer used, speech is in “ and ”. Those of inner quotations go."""
    is_mark = tokens["word"].isin(DOUBLE_MARKS | SINGLE_MARKS | {"’’"})
    tokens.loc[is_mark, "key"] = ""
    tokens.loc[(tokens["word"] == "’") & (tokens["xpos"] == "POS"), "key"] = "’"
    tokens.loc[is_mark & tokens["token_id"].isin(quotes["end_token"] - 1), "key"] = "”"
    tokens.loc[is_mark & tokens["token_id"].isin(quotes["start_token"]), "key"] = "“"
    speaker = np.full(len(tokens), -1)
    for start, end, who in quotes.fillna(-1).astype(int).to_numpy():
        speaker[start:end] = who
    tokens["speaker_id"] = speaker


def _join_negations(tokens: pd.DataFrame) -> None:
    """The "ca" of "can't" is no word, and must never be written alone. "Cannot" stays whole too."""
    is_joined = tokens["start_char"] == tokens["end_char"].shift()
    is_negation = tokens["key"].isin(["n’t", "n t", "not"]) & is_joined & tokens["key"].shift().str.isalpha()
    ending = tokens["key"].where(is_negation, "").shift(-1, fill_value="").str.replace(" ", "’")
    tokens["key"] = tokens["key"].mask(is_negation, "") + ending
    tokens["word"] += ending


def _hide_names(tokens: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    names = _names(tokens, mentions)
    if names.empty:
        return tokens.assign(role=None, bearer=None)
    # The tagger now and then takes a house for a person, so a name is what most of its uses are.
    is_place = names["type"].dropna().ne("PER").groupby(names["word"]).mean() > 0.5
    is_place = names["word"].isin(is_place.index[is_place])
    is_character = names["character_id"].notna() & ~is_place
    names["kind"] = np.select(
        [is_place, is_character, names["is_plural"]], ["place", names["gender"], "family"], "other"
    )
    names["bearer"] = names["character_id"].astype(str).where(is_character, names["word"])
    uses = names.groupby(["kind", "bearer"]).size()
    rank = (uses.groupby("kind").rank("first", ascending=False) - 1).clip(upper=_RANKS).astype(int)
    names["role"] = (
        names["kind"] + " " + names.join(rank.rename("rank"), uses.index.names)["rank"].astype(str)
    )
    names["key"] = "<" + names["role"] + np.where(names["is_titled"], " titled>", " bare>")
    tokens = tokens.join(names[["role", "bearer"]])
    tokens.loc[names.index, ["key", "word"]] = names[["key", "word"]]
    return tokens.drop([token for start, end in names["end"].items() for token in range(start + 1, end)])


def _names(tokens: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """By first token. A name is the capitals around a mention's head: "Miss Hart" of "poor Miss Hart"."""
    words, is_proper = tokens["word"].tolist(), (tokens["upos"] == "PROPN").to_numpy()
    is_title = np.array([bare(word) in TITLES for word in words], bool)
    is_free = np.array([word[0].isupper() for word in words], bool) & (tokens["key"] != "").to_numpy()
    found, parts = {}, set()
    # "God" and "Shakespeare" belong to the author's language, and not to one book.
    for mention in mentions[mentions["is_alluded"].ne(True)].to_dict("records"):
        start, end = mention["head_token"], mention["head_token"] + 1
        if not is_free[start] or is_title[start]:
            continue
        while start > mention["start_token"] and is_free[start - 1] & (
            is_proper[start - 1] | is_title[start - 1]
        ):
            start -= 1
        while end < mention["end_token"] and is_free[end] and is_proper[end]:
            end += 1
        is_free[start:end] = False
        parts.update(words[start:end])
        found[start] = mention | {"end": end, "word": " ".join(words[start:end])}
    # A name that no mention covers, or its plural: "the Harts".
    spellings = {part + ending for part in parts for ending in ("", "s", "es")}
    for at in np.flatnonzero(is_free & is_proper & ~is_title & tokens["word"].isin(spellings)):
        found[at] = {"end": at + 1, "word": words[at]}
    names = pd.DataFrame(list(found.values()), pd.Index(found, int), [*mentions.columns, "end", "word"])
    last = tokens.iloc[names["end"].astype(int) - 1]
    is_plural = (last["xpos"] == "NNPS") | ~last["word"].isin(parts)
    return names.assign(is_titled=is_title[names.index], is_plural=is_plural.to_numpy())


def _is_heading(tokens: pd.DataFrame) -> pd.Series:
    """A paragraph without speech that ends within a chapter's first few tokens."""
    paragraph = tokens["paragraph_id"]
    is_early = tokens.groupby("chapter_id").cumcount().groupby(paragraph).transform("max") < _HEADING_TOKENS
    return is_early & ~(tokens["key"] == "“").groupby(paragraph).transform("any")


def speech_of(tokens: pd.DataFrame, book_id: str, character_id: int) -> pd.DataFrame:
    """What they say in each paragraph, run together without marks or "said she"."""
    book = tokens[tokens["book_id"] == book_id]
    said = book[(book["speaker_id"] == character_id) & ~book["key"].isin(["“", "”"])]
    ends = book[(book["key"] == PARAGRAPH) & book["paragraph_id"].isin(said["paragraph_id"])]
    speech = pd.concat([said, ends]).sort_index()
    led_to_tag = (speech["key"] == ",") & (speech["key"].shift(-1) == PARAGRAPH)
    return speech.assign(key=speech["key"].mask(led_to_tag, "."))
