from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("chatapp.chat.urls")),
    path("", include("chatapp.transfer.urls")),
    path("accounts/", include("allauth.urls")),
    path("admin/", admin.site.urls),
]
