"""Tells the agent runs that write our summaries from the user's conversations."""

FOLDER_NAME = "fzf-ai-summary-runs"
OPENING = "[fzf-ai summary request]"


def is_summary_run(cwd: str, first_prompt: str) -> bool:
    """Either will do: some stores keep no directory, and a custom command may put its own prompt first."""
    return cwd.endswith(FOLDER_NAME) or first_prompt.startswith(OPENING)
