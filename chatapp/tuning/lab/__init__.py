"""Changing policies, and trying them on chats before anyone gets them."""
