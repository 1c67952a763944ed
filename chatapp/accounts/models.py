from django.conf import settings
from django.db import models


class Profile(models.Model):
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="profile"
    )
    instructions = models.TextField(blank=True, help_text="Pinned in each of this person's chats.")

    def __str__(self) -> str:
        return f"Profile of {self.user}"
