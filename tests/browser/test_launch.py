import sys

from playwright.sync_api import expect

from dtcore.cli import main
from dtcore.saving.project import load_file
from dtcore.workspace.workspace import COMPILING
from tests.browser.driver import PATIENCE, ROOT, App, serve
from tests.sources.tables import customers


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


def test_saved_work_opens_on_its_sampled_table_and_fetches_test_rows(context, tmp_path):
    table, saved = str(tmp_path / "customers.parquet"), str(tmp_path / "model.json")
    customers(blanks=0).drop(columns="spend").to_parquet(table)
    assert main(["fit", table, "--sample", "600", "--algorithm", "auto", "--output", saved]) == 0
    tested = f"{load_file(saved).n_test:,}"
    with serve(
        [sys.executable, "-m", "dtcore", "app", saved, table, "--no-browser", "--port"]
    ) as at:
        app = App(context, at).open()
        expect(app.main).to_contain_text(f"tested on the other {tested} rows")
        expect(app.main).not_to_contain_text("differs")
        assert f"n = {tested}" in app.chart().texts("counts")
        app.panel.get_by_role("tab", name="Rows").click()
        app.panel.get_by_test_id("stRadio").get_by_text("Test").click()
        expect(app.panel.get_by_role("button", name="Download these 500 rows")).to_be_visible()
        assert not app.faults
        app.page.close()
