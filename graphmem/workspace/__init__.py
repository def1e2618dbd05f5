"""Syncs an agent's workspace: a directory of Markdown files that users read and edit."""
