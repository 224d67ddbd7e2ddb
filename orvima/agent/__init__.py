"""Orvima on its own: goals worked by a recipe or a model, and research."""
