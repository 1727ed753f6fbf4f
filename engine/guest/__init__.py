"""The guest voice: any OpenAI-compatible chat endpoint drafts, and rapback keeps the form."""
