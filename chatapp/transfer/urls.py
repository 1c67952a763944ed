from django.urls import path

from chatapp.transfer import views

urlpatterns = [
    path("transfer/", views.transfer, name="transfer"),
    path("transfer/imports/", views.imports, name="imports"),
    path("transfer/imports/<int:import_id>/dismiss/", views.dismiss, name="import-dismiss"),
    path("transfer/export.zip", views.export_everything, name="export-everything"),
    path("transfer/delete-account/", views.delete_account, name="delete-account"),
    path("c/<uuid:chat_id>/export.<slug:form>", views.export_chat, name="export-chat"),
]
