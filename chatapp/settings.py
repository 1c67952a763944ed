"""Settings. Everything that an operator may change comes from the environment."""

import os
from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port
from django.utils.csp import CSP
from platformdirs import user_data_path

from chatapp import datadir
from chatapp.operations import environment as env
from chatapp.tuning import site

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = datadir.prepare(env.text("TIDYCHAT_DATA_DIR") or user_data_path("tidychat"))

DEBUG = env.switch("TIDYCHAT_DEBUG", False)
SECRET_KEY = env.text("TIDYCHAT_SECRET_KEY") or datadir.secret_key(DATA_DIR)

# Where people reach it. An https:// address means that a proxy in front does the TLS.

_site = env.site("TIDYCHAT_URL")
SITE_URL = _site.geturl()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if SITE_URL:
    ALLOWED_HOSTS.append(split_domain_port(_site.netloc)[0])
    CSRF_TRUSTED_ORIGINS = [SITE_URL]

_tls = _site.scheme == "https"
ALLAUTH_TRUSTED_PROXY_COUNT = env.count("TIDYCHAT_PROXIES", int(_tls), least=0)
if _tls:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _site.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Joining the browsers' preload list is hard to undo, and is for the domain's owner to choose.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

SECURE_CSP = {
    "default-src": [CSP.NONE],
    "script-src": [CSP.SELF],
    "style-src": [CSP.SELF],
    "img-src": [CSP.SELF],
    "connect-src": [CSP.SELF],
    "form-action": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}

# Models

ANTHROPIC_API_KEY = env.text("ANTHROPIC_API_KEY")
ANTHROPIC_BASE_URL = env.text("ANTHROPIC_BASE_URL")
CHAT_MODEL = env.text("TIDYCHAT_CHAT_MODEL", "claude-sonnet-5-6")
TIDY_MODEL = env.text("TIDYCHAT_TIDY_MODEL", "claude-haiku-5-5")
LOCAL_MODEL = env.text("TIDYCHAT_LOCAL_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
EMBEDDING_MODEL = os.environ.get("TIDYCHAT_EMBEDDING_MODEL", "Xenova/all-MiniLM-L6-v2")
AUTO_TIDY = env.switch("TIDYCHAT_AUTO_TIDY", True)

# What one person may ask for

DAILY_QUOTA = env.amount("TIDYCHAT_DAILY_QUOTA", 100)
MESSAGES_A_MINUTE = env.count("TIDYCHAT_MESSAGES_A_MINUTE", 600)

# Django

INSTALLED_APPS = [
    "chatapp.operations",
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
]

MIDDLEWARE = [
    "chatapp.operations.health.middleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "chatapp.operations.csp.Middleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "chatapp.operations.bodies.LimitMiddleware",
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
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = DATA_DIR / datadir.UPLOADS
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
# Room for the longest message, and for a restart that keeps thousands of facts.
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
# No request may be larger than that, except to these URLs.
LARGE_UPLOADS = {"transfer": 4 * 1024**3}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
TIME_ZONE = env.time_zone("TIDYCHAT_TIME_ZONE")

UNFOLD = site.UNFOLD

# Accounts

LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"
AUTHENTICATION_BACKENDS = ["chatapp.accounts.sessions.Backend"]
SESSION_ENGINE = "chatapp.accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
ACCOUNT_ADAPTER = "chatapp.accounts.adapter.Adapter"
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_SESSION_REMEMBER = True
# A whole office may share one address. Failed sign-ins keep allauth's much lower limits.
ACCOUNT_RATE_LIMITS = {"login": "600/m/ip", "signup": "120/m/ip"}

_mail = env.mail("TIDYCHAT_EMAIL_URL")
SENDS_MAIL = bool(_mail)
if SENDS_MAIL and not SITE_URL:
    raise ImproperlyConfigured("TIDYCHAT_EMAIL_URL needs TIDYCHAT_URL, for the links in e-mails.")
MAILERS = {"default": {"OPTIONS": {"host": "localhost", "timeout": 15} | _mail}}
DEFAULT_FROM_EMAIL = env.text("TIDYCHAT_EMAIL_FROM", f"Tidy Chat <tidychat@{_site.hostname}>")

# Embedded with nothing set; scaled with DATABASE_URL and REDIS_URL.

DATABASE_URL = env.url("DATABASE_URL", "postgresql", "postgres")
REDIS_URL = env.url("REDIS_URL", "redis", "rediss")

_database: dict[str, Any]
if DATABASE_URL:
    _database = environ.Env.db_url_config(DATABASE_URL)
    _database |= {
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
        # The threshold affects only the queries of `prepared.py`.
        "OPTIONS": {"connect_timeout": 5, "prepare_threshold": 0} | _database.get("OPTIONS", {}),
    }
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": datadir.database(DATA_DIR),
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON"
            ),
        },
    }
DATABASES = {"default": _database}

CHANNEL_LAYERS: dict[str, Any] = {"default": {"BACKEND": "chatapp.chat.layers.LocalLayer"}}
if REDIS_URL:
    CHANNEL_LAYERS["relay"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [REDIS_URL]},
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
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "polling_interval": 1 if REDIS_URL else 0.05,
    "socket_timeout": 5,
    "socket_connect_timeout": 1,
    # The sweep sends a lost job again, so a sender does not wait for Redis to come back...
    "max_retries": 0,
    # ...and a worker does not hand its messages back, which kills it if Redis has gone.
    "ack_emulation": False,
}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# Jobs mostly wait for a model, and threads share one copy of the embedder.
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = env.count("TIDYCHAT_WORKER_THREADS", 8)
CELERY_WORKER_PREFETCH_MULTIPLIER = 0

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"discreet": {"()": "chatapp.operations.logs.Formatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # These quote requests or uploaded files, at levels that a worker's -l would turn on.
        **{name: {"level": "CRITICAL"} for name in ("anthropic", "markdown_it", "PIL", "pypdf")},
    },
}
