"""Roles from trees written out here, as word/part of speech/head/relation, with heads counted from 0."""

import numpy as np
import pytest

from booknlp_lite.book.document import Document
from booknlp_lite.book.schema import ROLES
from booknlp_lite.nn.config import Labels
from booknlp_lite.stages.describe.roles import role_triples
from booknlp_lite.stages.segment.tokens import tokenize
from booknlp_lite.stages.state.syntax import Syntax


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "Ann/PROPN/3/nsubj or/CCONJ/2/cc Tom/PROPN/0/conj sang/VERB/3/root or/CCONJ/5/cc ate/VERB/3/conj",
            {"Ann agent sang", "Tom agent sang", "Ann agent ate", "Tom agent ate"},
        ),
        (
            "Ann/PROPN/1/nsubj sang/VERB/1/root and/CCONJ/4/cc Tom/PROPN/4/nsubj ate/VERB/1/conj",
            {"Ann agent sang", "Tom agent ate"},
        ),
        (
            "Ann/PROPN/2/nsubj:pass was/AUX/2/aux:pass seen/VERB/2/root by/ADP/4/case Tom/PROPN/2/obl:agent",
            {"Ann patient seen", "Tom agent seen"},
        ),
        (
            "Ann/PROPN/2/nsubj was/AUX/2/cop tall/ADJ/2/root and/CCONJ/4/cc kind/ADJ/2/conj",
            {"Ann mod tall", "Ann mod kind"},
        ),
        ("Ann/PROPN/3/nsubj was/AUX/3/cop in/ADP/3/case bed/NOUN/3/root", set()),
        (
            "Ann/PROPN/0/root whose/PRON/2/nmod:poss dog/NOUN/3/nsubj bit/VERB/0/acl:relcl Tom/PROPN/3/obj",
            {"Ann poss dog", "Tom patient bit"},
        ),
    ],
)
def test_roles(tree, expected):
    words, upos, heads, relations = zip(*(word.split("/") for word in tree.split()), strict=True)
    each = np.arange(len(words))
    labels = Labels(upos=upos, xpos=upos, relation=relations, lemma=[], supersense=[], entity=[])
    syntax = Syntax(labels=labels, upos=each, xpos=each, relation=each, head=np.array(heads, int))
    triples = role_triples(
        tokenize(Document(book_id="", text=" ".join(words))), syntax, np.array(upos) == "PROPN"
    )
    assert {f"{words[who]} {ROLES[role]} {words[word]}" for who, role, word in triples} == expected
