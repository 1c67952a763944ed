"""Example traffic: scripted chats that go through the real engine, to try the admin on."""
