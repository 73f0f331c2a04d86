"""The paragraph of methods that goes into a paper with a result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from booknlp_lite.measures.intervals import FEWEST_EFFECTIVE, FEWEST_IF_SPARSE, FEWEST_UNITS

# Keyed as the paragraph cites them.
REFERENCES = {
    "Hesterberg 2014": "Hesterberg, Tim. 2014. “What Teachers Should Know about the Bootstrap: Resampling in "
    "the Undergraduate Statistics Curriculum.” arXiv:1411.5279.",
    "Monroe, Colaresi and Quinn 2008": "Monroe, Burt L., Michael P. Colaresi, and Kevin M. Quinn. 2008. "
    "“Fightin’ Words: Lexical Feature Selection and Evaluation for Identifying the Content of Political "
    "Conflict.” Political Analysis 16 (4): 372–403.",
    "Sims and Bamman 2020": "Sims, Matthew, and David Bamman. 2020. “Measuring Information Propagation in "
    "Literary Social Networks.” In Proceedings of EMNLP.",
    "Sims, Park and Bamman 2019": "Sims, Matthew, Jong Ho Park, and David Bamman. 2019. “Literary Event "
    "Detection.” In Proceedings of ACL.",
    "Soni et al. 2023": "Soni, Sandeep, Amanpreet Sihra, Elizabeth Evans, Matthew Wilkens, and David "
    "Bamman. 2023. “Grounding Characters and Places in Narrative Text.” In Proceedings of ACL.",
    "Underwood, Bamman and Lee 2018": "Underwood, Ted, David Bamman, and Sabrina Lee. 2018. “The "
    "Transformation of Gender in English-Language Fiction.” Journal of Cultural Analytics. "
    "https://doi.org/10.22148/16.019.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """What a measure says of itself, under the settings that it was given."""

    shown: Sequence[str]  # The measures that its figures draw unless asked for others.
    method: str  # Whole sentences, citing by the keys of `REFERENCES`.
    caption: str  # What no reader of a figure should miss, such as who is left out.


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def write_methods(recipe: Recipe, provenance: Mapping[str, Any], about_books: Sequence[str]) -> str:
    """The paragraph, then a blank line before each reference. `about_books` says what was left out."""
    settings, version = provenance["settings"], provenance["product_version"]
    units = settings["resample"]
    models = "; ".join(
        f"model “{model['model']}” (hash {model['model_hash']}) in release {model['product_version']}"
        + f" for {counted(model['n_books'], 'book')}" * (len(provenance["models"]) > 1)
        for model in provenance["models"]
    )
    by = (f"period of {settings['period']} years" if name == "period" else name for name in settings["by"])
    sentences = [
        f"We measured {counted(provenance['n_works'], 'work')} ({counted(provenance['n_books'], 'book')}) "
        f"with booknlp-lite {version}. The texts were annotated automatically, by {models}.",
        *about_books,
        recipe.method,
        f"Works were grouped by {' and '.join(by)}." if settings["by"] else "",
        "A work’s volumes were taken together, and it was dated by its earliest copy.",
        f"Intervals are 95% expanded percentile intervals (Hesterberg 2014) from {settings['n_draws']:,} "
        f"bootstrap draws of {units} within each group (seed {settings['seed']}). A group’s upper bound was "
        "raised where its draws were skewed to the right. None is given for fewer "
        f"than {FEWEST_UNITS} {units} ({FEWEST_IF_SPARSE} where over a quarter have none of what is "
        f"counted) or an effective sample size under {FEWEST_EFFECTIVE}. They reflect the choice of "
        f"{units}, not errors of annotation.",
        "Trends are least-squares lines on the year, with works weighted as in the groups’ values.",
    ]
    paragraph = " ".join(" ".join(sentences).split())
    cited = [reference for key, reference in REFERENCES.items() if key in paragraph]
    software = f"The booknlp-lite contributors. booknlp-lite, version {version}. Software."
    return "\n\n".join([paragraph, *sorted([*cited, software])])
