"""Imports chats, events and documents from files."""
