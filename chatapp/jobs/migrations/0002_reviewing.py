from django.db import migrations

RENAME = "UPDATE jobs_job SET function = '{}' WHERE function = '{}'"
OLD, NEW = "chatapp.memory.tidying.review", "chatapp.memory.reviewing.review"


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [migrations.RunSQL(RENAME.format(NEW, OLD), RENAME.format(OLD, NEW))]
