import django_stubs_ext

# Lets Django's classes take the type parameters that their stubs declare.
django_stubs_ext.monkeypatch()
