from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from unfold.admin import ModelAdmin

from chatapp.jobs.models import Job


@admin.register(Job)
class JobAdmin(ModelAdmin):
    list_display = ["function", "lane", "status", "attempts", "error", "created_at"]
    list_filter = ["status"]
    # Arguments can hold a person's words, such as the focus of a tidy.
    exclude = ["arguments"]
    actions = ["retry"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Job | None = None) -> bool:
        return obj is None and super().has_change_permission(request)

    @admin.action(description="Run the failed ones again", permissions=["change"])
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        jobs.filter(status=Job.Status.FAILED).update(
            status=Job.Status.QUEUED, attempts=0, error="", lease_until=timezone.now()
        )
