"""What `orvima bench` runs: tasks whose outcome the site decides, and the pass rate of a brain on them."""
