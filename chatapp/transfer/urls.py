from django.urls import path

from chatapp.chat.views import search
from chatapp.transfer import views

urlpatterns = [
    path("search/", search.search, name="search"),
    path("transfer/", views.transfer, name="transfer"),
    path("c/<uuid:chat_id>/export.<slug:form>", views.export_chat, name="export-chat"),
]
