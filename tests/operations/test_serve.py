"""The `tidychat` command, as a process."""

import re
import signal
import subprocess
import sys

import httpx2
import pytest

from tests.loopback import Hold, Loopback, Reply
from tests.needs import need
from tests.processes import ROOT, Site, Web, deployed, environment
from tests.services import free_port


@pytest.fixture(scope="module")
def model():
    with Loopback() as server:
        yield server


@pytest.fixture(scope="module")
def site(model):
    with deployed(model.url, TIDYCHAT_EMBEDDING_MODEL="") as site:
        yield site


def get(address):
    return httpx2.get(address, timeout=60, trust_env=False, follow_redirects=True)


def refusal(site, *arguments, **variables):
    result = site.run(*arguments, **variables)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def test_a_first_start_prints_a_link_and_keeps_its_data_private(site):
    link = re.search(r"http://\S+/join/\S+", site.logs)[0]
    assert "You will be the administrator" in get(link).text
    for name in ("secret_key", "tidychat.sqlite3", "tidychat.sqlite3-wal"):
        assert (site.data_dir / name).stat().st_mode & 0o077 == 0


def test_a_second_server_on_the_same_folder_is_refused(site):
    assert "already running" in refusal(site, "serve", "--port", free_port())


def test_a_busy_port_is_explained(site, tmp_path):
    port = site.webs[0].port
    assert f"--port {port + 1}" in refusal(Site(tmp_path), "serve", "--port", port)


def test_a_data_folder_that_cannot_be_written_is_explained(site):
    under_a_file = str(site.data_dir / "secret_key" / "data")
    assert "Set TIDYCHAT_DATA_DIR" in refusal(site, "serve", TIDYCHAT_DATA_DIR=under_a_file)


def test_a_database_that_does_not_answer_is_explained(tmp_path):
    site = Site(tmp_path, DATABASE_URL=f"postgresql://me:hunter2@127.0.0.1:{free_port()}/chat")
    said = refusal(site, "serve", "--port", free_port())
    assert "at DATABASE_URL cannot be opened" in said
    assert "hunter2" not in said


def test_one_setting_makes_the_deploy_check_clean(site):
    site.manage("check", "--deploy", "--fail-level=DEBUG", TIDYCHAT_URL="https://chat.example.com")


def test_createsuperuser_needs_only_migrate(tmp_path):
    site = Site(tmp_path, DJANGO_SUPERUSER_PASSWORD="plum orchard 42")
    site.manage("migrate")
    site.manage("createsuperuser", "--noinput", "--username=cy", "--email=cy@example.com")
    assert site.rows("SELECT username FROM auth_user WHERE is_superuser") == [("cy",)]


def test_a_terminal_that_lacks_a_character_ends_no_command(tmp_path):
    chats = tmp_path / "chats.jsonl"
    chats.write_text('{"title": "Zoë", "messages": [{"role": "user", "content": "Hi"}]}', "utf-8")
    site = Site(tmp_path, TIDYCHAT_EMBEDDING_MODEL="", PYTHONIOENCODING="ascii")
    assert r"Zo\xeb" in site.manage("replay", chats, "--no-model")


def test_ctrl_c_ends_a_stalled_reply_and_keeps_its_words(site, model):
    [cy] = site.people("cy")
    model.script(Reply("The first half", Hold()))
    cy.send("Go on.")
    with cy.tab() as tab:
        tab.until("half")
        site.webs[0].child.send_signal(signal.SIGINT)
        assert site.webs[0].child.wait(30) == 0
    site.webs[0].start()
    page = cy.get().text
    assert "The first half" in page
    assert "The server stopped" in page
    assert " ERROR " not in site.logs


def python(*arguments):
    result = subprocess.run([sys.executable, "-m", *arguments], capture_output=True, text=True)
    need(result.returncode == 0, f"Building needs git and a package index:\n{result.stderr}")


def wheel(folder):
    python("build", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of a repository that holds this checkout as it stands."""
    repository = folder / "tidychat.git"
    subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "add", "--all"], cwd=ROOT, check=True)
    subprocess.run([*git, *author, "commit", "--quiet", "--no-gpg-sign", "-m", "All"], check=True)
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_serves_from_any_folder(source, tmp_path):
    installed = tmp_path / "installed"
    python("pip", "install", "--no-deps", "--target", installed, source(tmp_path))
    env = environment(tmp_path / "data", PYTHONPATH=installed, TIDYCHAT_EMBEDDING_MODEL="")
    web = Web(tmp_path / "log", env, [installed / "bin" / "tidychat"], cwd=tmp_path)
    (installed / "chatapp" / "static" / "installed.txt").write_text("This copy, not the checkout.")
    try:
        web.start()
        assert "Sign in" in get(web.url).text
        for name in ("installed.txt", "css/base.css", "vendor/htmx.js"):
            assert get(f"{web.url}/static/{name}").status_code == 200
    finally:
        web.stop()
    assert " ERROR " not in web.output
    for pattern in ("compaction/data/*", "compaction/facts/examples/*", "chatapp/locale/*/*/*.mo"):
        assert len(list(installed.glob(pattern))) == len(list(ROOT.glob(pattern)))
