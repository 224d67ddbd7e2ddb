"""Autonomous runs: goals done by a recipe or a model, and research."""
