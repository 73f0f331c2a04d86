"""Between Universal Dependencies v2, which our tables hold, and the scheme of spaCy's English models.

UD makes content words the heads. spaCy, and so BookNLP, makes heads of `be` and of prepositions.
"""

from booknlp_lite.book.parse.to_spacy import to_spacy
from booknlp_lite.book.parse.to_universal import to_universal
from booknlp_lite.book.parse.tree import Parse

__all__ = ["Parse", "to_spacy", "to_universal"]
