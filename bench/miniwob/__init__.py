"""MiniWoB++ played by scripts. It measures whether Orvima's tools are sufficient, not a model's skill."""
