"""Research: worker planners read in parallel tabs, and the report quotes only what their pages say."""

from orvima.agent.research.coordinator import Brief, research

__all__ = ["Brief", "research"]
