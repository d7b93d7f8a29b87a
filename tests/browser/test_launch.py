import sys

from playwright.sync_api import expect

from dtcore.workspace.workspace import COMPILING
from tests.browser.driver import PATIENCE, ROOT, App, serve


def test_streamlit_run_works_from_any_folder_and_says_when_it_compiles(context, tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    command += ["--server.headless=true", "--server.address=127.0.0.1"]
    command += ["--browser.gatherUsageStats=false", "--server.port"]
    with serve(command, tmp_path, env={"NUMBA_CACHE_DIR": str(tmp_path)}) as address:
        app = App(context, address)
        app.page.goto(address)
        expect(app.main).to_contain_text(COMPILING, timeout=PATIENCE)
        assert not app.page.get_by_role("button", name="Deploy").count(), "config.toml was not read"
        assert not app.faults
        app.page.close()
