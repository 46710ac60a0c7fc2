"""Serves Django's admin site with 301 users, on a new database in the working folder."""

import django
from django.conf import settings
from loopback import serve

USERS = 300
ADMIN_PASSWORD = "correct-horse-battery"

settings.configure(
    DEBUG=True,
    SECRET_KEY="only-for-the-benchmark",
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "admin.db"}},
    # The real hasher takes a good part of a second, which would hide the time of the tools.
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    INSTALLED_APPS=[
        f"django.contrib.{app}"
        for app in ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
)
django.setup()

# These can be imported only once Django is set up.
from django.contrib import admin
from django.contrib.auth.models import User
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.urls import path

urlpatterns = [path("admin/", admin.site.urls)]


def create_users() -> None:
    call_command("migrate", verbosity=0)
    User.objects.create_superuser("admin", "admin@example.com", ADMIN_PASSWORD)
    User.objects.bulk_create(
        User(
            username=f"user{n:03}",
            email=f"user{n:03}@example.com",
            first_name=f"First{n}",
            last_name=f"Last{n}",
            password="!",
        )
        for n in range(USERS)
    )


create_users()
serve(StaticFilesHandler(get_wsgi_application()))
