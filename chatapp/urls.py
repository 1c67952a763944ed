from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path

# The admin's own form would be a way round the limits on failed sign-ins.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]

urlpatterns = [
    path("", include("chatapp.chat.urls")),
    path("", include("chatapp.transfer.urls")),
    path("accounts/", include("chatapp.accounts.urls")),
    path("admin/", admin.site.urls),
]
