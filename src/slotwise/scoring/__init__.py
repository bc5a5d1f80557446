"""Scoring predictions against labels. Nothing here needs a model."""
