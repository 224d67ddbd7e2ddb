"""The planner's model: any endpoint that speaks OpenAI's Chat Completions or Responses API."""
