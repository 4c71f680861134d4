"""A Django application for gunicorn. SHOP_FAULT plants "query" (N+1) or "leak".

Run as a script, it fills the PostgreSQL database that libpq's variables name.
"""

import os

import django
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.http import JsonResponse
from django.urls import path

FAULT = os.environ.get("SHOP_FAULT")
settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["127.0.0.1"], SECRET_KEY="none",
                   DATABASES={"default": {"ENGINE": "django.db.backends.postgresql",
                                          "NAME": "postgres", "CONN_MAX_AGE": None}})
django.setup()
history = []


class Author(models.Model):
    name = models.TextField()

    class Meta:
        app_label = "shop"


class Book(models.Model):
    title = models.TextField()
    author = models.ForeignKey(Author, models.CASCADE)

    class Meta:
        app_label = "shop"


def books(request, first):
    chosen = Book.objects.filter(id__gt=first).order_by("id")
    if FAULT != "query":
        chosen = chosen.select_related("author")
    rows = [{"title": book.title, "by": book.author.name} for book in chosen[:30]]
    response = JsonResponse({"books": rows})
    copy = response.content * 50
    if FAULT == "leak":
        history.append(copy)
    return response


def health(request):
    return JsonResponse({})


urlpatterns = [path("books/<int:first>", books), path("health", health)]
site = get_wsgi_application()


def application(environ, start_response):
    if "JITSTAT_TRACE" not in os.environ:
        return site(environ, start_response)
    import jitstat
    with jitstat.phase("GET /" + environ["PATH_INFO"].split("/")[1]):
        return site(environ, start_response)


if __name__ == "__main__":
    with connection.schema_editor() as editor:
        editor.create_model(Author)
        editor.create_model(Book)
    authors = Author.objects.bulk_create(Author(name=f"author {i}") for i in range(2000))
    Book.objects.bulk_create(Book(title=f"book {one.id}", author=one) for one in authors)
