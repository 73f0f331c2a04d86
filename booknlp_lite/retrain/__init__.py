"""Scoring a model on users' annotations, and retraining it on them. Only training needs torch."""

from booknlp_lite.retrain.evaluation import Evaluation, evaluate
from booknlp_lite.retrain.report import Report
from booknlp_lite.retrain.training import train

__all__ = ["Evaluation", "Report", "evaluate", "train"]
