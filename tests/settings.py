"""The product's settings, in a data folder of their own."""

import atexit
import os
import shutil
import tempfile

os.environ["SEAMLINE_DATA_DIR"] = tempfile.mkdtemp(prefix="seamline-tests-")
atexit.register(shutil.rmtree, os.environ["SEAMLINE_DATA_DIR"], ignore_errors=True)

from seamline.settings import *  # noqa: E402, F403

# The first is quick. The second reads the passwords in backups.
PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.MD5PasswordHasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
]
CELERY_BROKER_URL = "memory://localhost/"
WHITENOISE_AUTOREFRESH = True  # Spares each test client a walk through all static files.
DATABASES["default"]["CONN_MAX_AGE"] = 0  # noqa: F405
AXES_ENABLED = False  # It refuses the test client's login(), which has no request.
