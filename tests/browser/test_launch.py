import sys
from contextlib import suppress

from playwright.sync_api import Error, expect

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


def test_a_class_reaches_it_by_a_name_that_was_given_and_by_no_other(context):
    command = [
        sys.executable,
        "-m",
        "dtcore",
        "app",
        "--host",
        "trees.localhost",
        "--memory",
        "2000",
    ]
    with serve([*command, "--no-browser", "--port"]) as at:
        app = App(context, at.replace("127.0.0.1", "trees.localhost")).open()
        expect(app.results).to_contain_text("test accuracy")
        with app.page.expect_websocket() as socket:
            app.page.goto(at.replace("127.0.0.1", "other.localhost"))
        with suppress(Error):  # which a refused handshake raises
            socket.value.wait_for_event("framereceived", timeout=2_000)
        expect(app.results).to_have_count(0)
        app.page.close()
