"""Full-text search of a person's own chats."""
