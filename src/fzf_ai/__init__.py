"""Find any coding-agent conversation in fzf and resume it."""

__version__ = "0.1.0"
