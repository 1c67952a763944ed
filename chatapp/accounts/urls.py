from allauth.account import urls
from django.urls import path

from chatapp.accounts import views

# Its other pages manage e-mail addresses, phones and codes, which Tidy Chat does not use.
_FROM_ALLAUTH = {
    "account_logout",
    "account_inactive",
    "account_signup",
    "account_change_password",
    "account_set_password",
    "account_reset_password_done",
    "account_reset_password_from_key",
    "account_reset_password_from_key_done",
}

urlpatterns = [
    path("login/", views.sign_in, name="account_login"),
    path("join/<slug:token>/", views.join, name="join"),
    path("password/reset/", views.reset_password, name="account_reset_password"),
    *(pattern for pattern in urls.urlpatterns if pattern.name in _FROM_ALLAUTH),
]
