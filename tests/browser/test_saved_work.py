from playwright.sync_api import expect

from dtcore.data.read import TableFile
from dtcore.report.full import to_report
from dtcore.study.rejoining import regrown, rejoin
from tests.rules.helpers import as_frame
from tests.saving.cases import project
from tests.saving.scorers import python_module

SHOP = "size;zone;y\n" + "1,5;north;A\n2,5;south;A\n" * 8 + "7,5;north;B\n7,5;south;C\n" * 8


def download(app, label):
    with app.page.expect_download() as event:
        app.main.get_by_role("button", name=label).last.click()
    return event.value.path().read_bytes()


def saved_from(app):
    app.go_to("Save & export")
    return download(app, "Save model")


def test_from_an_upload_to_a_saved_model_to_a_scored_second_file(app, visit):
    app.upload(SHOP, "shop.csv")
    app.choose("Algorithm", "C4.5")
    results = app.results.inner_text()
    saved = saved_from(app)
    app.choose("Format", "Python")
    predict = python_module(download(app, "Download Python").decode())["predict"]
    assert b"Worked calculations" in download(app, "Download report")

    later = visit()
    later.go_to("Save & export")
    later.upload(saved, "shop.json", "Open a saved model")
    assert later.results.inner_text() == results
    assert later.chart().texts()[0] == "size"
    later.click_node("zone")
    expect(later.panel).to_contain_text("size > 2.5")
    later.go_to("Results")
    later.press("Segments")
    expect(later.main).to_contain_text("zone = south")
    later.go_to("Data")
    expect(later.main.get_by_test_id("stAlert")).to_contain_text("Upload shop.csv")
    later.go_to("Predict")
    later.press("A file")
    second = "zone;extra;size\nSOUTH;1;8,25\nnorth;2;1,75\nnorth;3;9\nwest;4;2\n"
    later.upload(second, "second.csv", "File to score")
    scored = download(later, "Download predictions")
    assert list(as_frame(scored)["prediction"]) == ["C", "A", "B", "A"]
    assert predict({"zone": "SOUTH", "size": "8,25"}) == "C"
    assert saved_from(later) == saved


def test_the_report_works_offline_and_keeps_markup_as_text(context, tmp_path):
    values = ["</script><b>x</b>", "<img src=x>", "<!--", "{{ 1 }}"]
    lines = "".join(f"{value},<i>{k % 2}\n" for k, value in enumerate(values))
    text = "</template><u>v,</title><s>y\n" + lines * 3
    saved = project(text, "id3")
    report = to_report(saved, regrown(saved, rejoin(saved, TableFile("data.csv", text.encode()))))
    path = tmp_path / "report.html"
    path.write_text(report, encoding="utf-8")

    page, events = context.new_page(), []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", events.append)
    page.on("console", lambda message: message.type == "error" and events.append(message.text))
    page.goto(path.as_uri())
    panel = page.locator(".explorer .dt-panel")
    expect(panel).to_contain_text("</template><u>v has the highest")
    page.locator(".dt-stage").scroll_into_view_if_needed()
    box = page.locator(".dt-plot text", has_text="<img src=x>").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(panel).to_contain_text("IF </template><u>v = <img src=x> THEN </title><s>y = <i>1")
    page.get_by_role("button", name="Open all").click()
    expect(page.locator(".sheet[open]")).to_have_count(5)
    for value in values:
        expect(page.locator("table.rules")).to_contain_text(value)
    assert not page.locator("img, u, s").count()
    assert events == [path.as_uri()]
    page.close()
