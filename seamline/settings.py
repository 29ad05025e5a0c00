"""Settings. What differs between installations is in the environment: see docs/production.md."""

from datetime import timedelta
from pathlib import Path

import platformdirs
from csp.constants import NONE, SELF, UNSAFE_INLINE

from inspections.api.settings import REST_FRAMEWORK, SPECTACULAR_SETTINGS  # noqa: F401
from seamline import environment as env

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them at its top.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = env.data_folder(env.text("SEAMLINE_DATA_DIR", platformdirs.user_data_dir("seamline")))

INSTALLED_APPS = [
    "seamline",
    "acquisition",
    "analysis",
    "inspections",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    "inspections.reports.pacing.track_requests",
    "seamline.middleware.OmitBodyForHead",
    "seamline.middleware.explain_unknown_host",
    "django.middleware.security.SecurityMiddleware",
    "seamline.middleware.CompressText",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "seamline.middleware.ExplainFullDisk",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "seamline.middleware.AppendSlashToReads",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "seamline.operations.screening.screen_large_requests",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "seamline.urls"
WSGI_APPLICATION = "seamline.wsgi.application"

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "inspections.templatetags.seamline"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = env.text("SEAMLINE_TIME_ZONE", "UTC")
DATE_FORMAT = "Y-m-d"
DATETIME_FORMAT = "Y-m-d H:i T"

_version = env.static_version(ASSETS_DIR / "static", "plotly", "drf-spectacular-sidecar")
STATIC_URL = f"/static/{_version}/"
STATICFILES_DIRS = [
    ASSETS_DIR / "static",
    ("plotly", env.package_folder("plotly") / "package_data"),
]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 365 * 24 * 3600

# Records and files

DATABASES = {"default": env.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES = {
    "default": env.file_storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = DATA_DIR / "files"
SCRATCH_DIR = DATA_DIR / "scratch"
CACHE_DIR = DATA_DIR / "cache"  # Local copies of files in remote storage.
CACHE_BYTES = env.number("SEAMLINE_CACHE_MB", 10_000) * 2**20

MAX_UPLOAD_BYTES = env.number("SEAMLINE_MAX_UPLOAD_MB", 16_384) * 2**20
FILE_UPLOAD_TEMP_DIR = SCRATCH_DIR
DATA_UPLOAD_MAX_NUMBER_FILES = 5000  # A series of single spectra may come as a file each.

# Jobs

REDIS_URL = env.service_url("REDIS_URL", "redis", "rediss")
EMBEDDED = not REDIS_URL  # The server is then its own worker.
JOB_LEASE_S = env.number("SEAMLINE_JOB_LEASE_S", 20)
JOB_SILENCE_S = env.number("SEAMLINE_JOB_SILENCE_S", 300)

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"polling_interval": 0.03}
    if EMBEDDED
    # An upload must not wait for a broker that is down.
    else {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 5}
)
CELERY_BROKER_CONNECTION_RETRY = False  # The worker reconnects at a steady pace by itself.
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

# Security

DEBUG = False
SECRET_KEY = env.text("SEAMLINE_SECRET_KEY") or env.secret_key(DATA_DIR)
PUBLIC_HOSTS = env.text("SEAMLINE_HOSTS").replace(",", " ").split()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *PUBLIC_HOSTS]

BEHIND_TLS_PROXY = env.switch("SEAMLINE_HTTPS")
if BEHIND_TLS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],  # Plotly styles its SVG inline.
        "img-src": [SELF, "data:", "blob:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
_validators = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_validators}.UserAttributeSimilarityValidator"},
    {"NAME": f"{_validators}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_validators}.CommonPasswordValidator"},
    {"NAME": f"{_validators}.NumericPasswordValidator"},
]

# One name from one address is locked out: never a whole shop behind one address, and never a
# person by someone else's guesses from elsewhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "seamline.middleware.client_address"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "seamline/operations/locked_out.html"

# Mail

_mail = env.mail_server(
    env.service_url("SEAMLINE_MAIL_URL", "smtp", "smtp+tls", "smtp+ssl", path="")
)
SENDS_MAIL = bool(_mail.host)
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if SENDS_MAIL else 'dummy'}.EmailBackend"
EMAIL_HOST, EMAIL_PORT = _mail.host, _mail.port
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _mail.user, _mail.password
EMAIL_USE_TLS, EMAIL_USE_SSL = _mail.tls, _mail.ssl
EMAIL_TIMEOUT = 20
MAIL_EVERY_S = env.number("SEAMLINE_MAIL_EVERY_S", 120)
_host = next((host for host in PUBLIC_HOSTS if not host.startswith(("*", "."))), "localhost")
DEFAULT_FROM_EMAIL = env.text("SEAMLINE_MAIL_FROM", f"seamline@{_host}")
_site = f"https://{_host}" if BEHIND_TLS_PROXY else f"http://{_host}:8000"
SITE_URL = env.text("SEAMLINE_URL", _site).rstrip("/")  # For the links in mail.

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "masked": {
            "()": "seamline.logs.MaskSecrets",
            "fmt": "%(asctime)s %(levelname)s %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "masked"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "WARNING"},  # Without its handler that mails whole requests.
        "axes": {"level": "ERROR"},  # People type passwords into the field for their name.
        "waitress.queue": {"level": "ERROR"},  # It warns whenever a request has to wait.
    },
}
