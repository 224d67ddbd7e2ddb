"""A small shop with one visitor. It has no scripts, so a browser and the simulator see the same thing."""
