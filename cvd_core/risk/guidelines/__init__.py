"""The guideline scores: each only for the patients it was made for, with its inputs present and in range."""

from cvd_core.risk.guidelines.results import SCORES, GuidelineResult, guideline_results, guideline_scores

__all__ = ["SCORES", "GuidelineResult", "guideline_results", "guideline_scores"]
