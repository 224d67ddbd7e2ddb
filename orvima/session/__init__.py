"""One controller's tabs, and the dispatcher through which all its calls pass."""
