"""Settings. Everything that an operator may change comes from the environment."""

from pathlib import Path
from typing import Any

import environ
from platformdirs import user_data_path

from chatapp import datadir
from chatapp.tuning import site

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = datadir.prepare(env.str("TIDYCHAT_DATA_DIR", "") or user_data_path("tidychat"))

DEBUG = env.bool("TIDYCHAT_DEBUG", False)
SECRET_KEY = env.str("TIDYCHAT_SECRET_KEY", "") or datadir.secret_key(DATA_DIR)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]

# Models

ANTHROPIC_API_KEY = env.str("ANTHROPIC_API_KEY", "")
ANTHROPIC_BASE_URL = env.str("ANTHROPIC_BASE_URL", "")
CHAT_MODEL = env.str("TIDYCHAT_CHAT_MODEL", "claude-sonnet-5-6")
TIDY_MODEL = env.str("TIDYCHAT_TIDY_MODEL", "claude-haiku-5-5")
LOCAL_MODEL = env.str("TIDYCHAT_LOCAL_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
EMBEDDING_MODEL = env.str("TIDYCHAT_EMBEDDING_MODEL", "Xenova/all-MiniLM-L6-v2")
AUTO_TIDY = env.bool("TIDYCHAT_AUTO_TIDY", True)

# What one person may ask for

DAILY_QUOTA = env.float("TIDYCHAT_DAILY_QUOTA", 100)
MESSAGES_A_MINUTE = env.int("TIDYCHAT_MESSAGES_A_MINUTE", 600)

# Django

INSTALLED_APPS = [
    "chatapp.tuning",
    "chatapp.transfer",
    "chatapp.chat",
    "chatapp.memory",
    "chatapp.transcript",
    "chatapp.accounts",
    "chatapp.jobs",
    "chatapp.llm",
    "unfold",
    "unfold.contrib.filters",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "django_htmx",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "chatapp.chat.middleware.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "chatapp.chat.middleware.RefusalMiddleware",
]

ROOT_URLCONF = "chatapp.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.templatetags.i18n", "chatapp.chat.templatetags.icons"],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_USE_MANIFEST = False
MEDIA_ROOT = DATA_DIR / "uploads"
# Room for the longest message, and for a restart that keeps thousands of facts.
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
TIME_ZONE = "UTC"

UNFOLD = site.UNFOLD

LOGIN_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"

# Embedded with nothing set; scaled with DATABASE_URL and REDIS_URL.

DATABASE_URL = env.str("DATABASE_URL", "")
REDIS_URL = env.str("REDIS_URL", "")

DATABASES: dict[str, dict[str, Any]] = {
    "default": (
        env.db_url_config(DATABASE_URL) | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
        if DATABASE_URL
        else {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "tidychat.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON"
                ),
            },
        }
    )
}

CHANNEL_LAYERS = {
    "default": (
        {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [REDIS_URL]},
        }
        if REDIS_URL
        else {"BACKEND": "channels.layers.InMemoryChannelLayer"}
    )
}

# It holds only the counts behind rate limits.
CACHES = {
    "default": (
        {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": REDIS_URL,
            "OPTIONS": {"socket_timeout": 1, "socket_connect_timeout": 1},
        }
        if REDIS_URL
        else {
            "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
            "OPTIONS": {"MAX_ENTRIES": 100_000},
        }
    )
}

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 5} if REDIS_URL else {"polling_interval": 0.05}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# Jobs mostly wait for a model, and threads share one copy of the embedder.
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = env.int("TIDYCHAT_WORKER_THREADS", 8)
CELERY_WORKER_PREFETCH_MULTIPLIER = 0

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
