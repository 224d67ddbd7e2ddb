"""Recipes, which repeat a task with no model: their file, review, routing, recording and replay."""
