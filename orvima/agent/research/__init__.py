"""Research: worker planners read in parallel tabs, and the report quotes only what their pages say."""

from orvima.agent.research.coordinator import ResearchRequest, research

__all__ = ["ResearchRequest", "research"]
