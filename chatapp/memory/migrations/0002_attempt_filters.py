from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0001_initial"),
        ("transcript", "0002_search"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["result", "id"], name="memory_atte_result_381727_idx"),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["trigger", "id"], name="memory_atte_trigger_a89d4d_idx"),
        ),
    ]
