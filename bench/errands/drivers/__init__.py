"""A driver for each contender. It carries out any errand by the cheapest route that the contender's tools allow."""
