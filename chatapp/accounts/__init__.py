"""Sign-in, roles and quotas."""
