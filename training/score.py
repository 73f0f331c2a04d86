"""Score a model through the public pipeline.

python -m training.score DATA --scorer score_books.py [--split dev] [--model DIR] [--only litbank]
"""

import argparse
from pathlib import Path

from booknlp_lite.pipeline import Pipeline
from training.scoring.excerpts import score_litbank
from training.scoring.novels import score_event_ratios, score_pdnc
from training.scoring.words import score_lemmas, score_semcor, score_treebanks

CORPORA = ("litbank", "ud", "semcor", "lemmas", "pdnc", "sims")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scorer", type=Path, help="the whole-book scorer, which pdnc needs")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--only", nargs="+", choices=CORPORA, default=CORPORA)
    parser.add_argument("--novels", nargs="+", help="only these of PDNC's")
    options = parser.parse_args()
    if "pdnc" in options.only and not options.scorer:
        parser.error("pdnc needs --scorer")
    pipeline = Pipeline(options.model)
    print(f"model {pipeline.model_name} {pipeline.model_hash}, {options.split} splits")
    for corpus in options.only:
        print(f"\n{corpus}")
        if corpus == "pdnc":
            for table in score_pdnc(pipeline, options.data, options.split, options.scorer, options.novels):
                print(table.to_string(), flush=True)
            continue
        if corpus == "sims":
            figures = score_event_ratios(pipeline, options.data)
        else:
            score = {
                "litbank": score_litbank,
                "ud": score_treebanks,
                "semcor": score_semcor,
                "lemmas": score_lemmas,
            }[corpus]
            figures = score(pipeline, options.data, options.split)
        for name, value in figures.items():
            print(f"  {name}: {value:.{3 if corpus == 'sims' else 1}f}", flush=True)


if __name__ == "__main__":
    main()
