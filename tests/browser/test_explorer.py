def test_it_opens_on_the_penguins_and_a_click_shows_the_rule(app):
    assert (app.chosen("Target"), app.chosen("Algorithm")) == ("species", "C4.5")
    app.click_node("Gentoo")
    assert app.chart().path()[-1] == "island = Biscoe"
    assert "species = Gentoo" in app.panel.inner_text()
