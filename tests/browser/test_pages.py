"""The pages, as a person uses them."""

from actions import click_button, find, wait_for
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

PHONE = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True}


def run_query(browser, query):
    find(browser, "textarea").clear()
    find(browser, "textarea").send_keys(query, Keys.CONTROL, Keys.ENTER)


def page_width(browser):
    return browser.execute_script("return document.documentElement.scrollWidth")


def test_a_search_leads_to_an_entity_and_its_fact(serve, browser):
    browser.get(serve().address)
    find(browser, "[name=q]").send_keys("graca", Keys.ENTER)
    wait_for(browser, "#found", "Graça Machel")
    find(browser, "#found a").click()
    wait_for(browser, ".neighbours", "Nelson Mandela")
    find(browser, "a.chance").click()
    wait_for(browser, "main", "Published, with a probability")
    wait_for(browser, "main", "Explanation")
    marks = browser.find_elements(By.CSS_SELECTOR, "blockquote mark")
    assert {mark.text for mark in marks} == {"Nelson Mandela", "Graça Machel"}


def test_the_editor_runs_examples_and_shows_text_as_text(serve, browser):
    browser.get(f"{serve().address}/query")
    Select(find(browser, "#examples")).select_by_visible_text("The new facts of one relation")
    wait_for(browser, "#answer", "entity:Beijing")
    assert browser.find_element(By.LINK_TEXT, "Beijing")
    run_query(browser, "SELECT ('<b>x</b>' AS ?v) {}")
    wait_for(browser, "#answer", "<b>x</b>")
    run_query(browser, "SELECT ?v { ?v nowhere:p 1 }")
    wait_for(browser, "#answer", "line 1")
    run_query(browser, "CONSTRUCT WHERE { ?s <urn:none> ?o }")
    wait_for(browser, "#answer", "The graph is empty.")
    assert find(browser, "#download").text == "Download Turtle"


def test_the_editor_loses_neither_results_nor_a_draft(serve, browser):
    browser.get(f"{serve().address}/query")
    for word in ("earlier", "later"):
        run_query(browser, f"SELECT ('{word}' AS ?v) {{}}")
        wait_for(browser, "#answer", word)
    browser.back()
    wait_for(browser, "#answer", "earlier")
    browser.refresh()
    wait_for(browser, "#answer", "earlier")
    assert find(browser, "[name=q]").get_attribute("value") == ""
    Select(find(browser, "#examples")).select_by_index(1)
    click_button(browser, "Back to my query")
    assert "earlier" in find(browser, "textarea").get_attribute("value")


def test_every_page_fits_a_phone(serve, browser):
    address = serve().address
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
    browser.get(f"{address}/review")
    pages = [link.get_attribute("href") for link in browser.find_elements(By.CSS_SELECTOR, "a")]
    assert len(pages) > 5
    for page in (
        *pages,
        f"{address}/fact?relation=spouse&subject=Nelson_Mandela&object=Graça_Machel",
    ):
        browser.get(page)
        assert page_width(browser) <= PHONE["width"], page


def test_the_printed_report_has_its_headings(serve, browser):
    browser.get((serve().folder / "output/current/report.html").as_uri())
    headings = find(browser, ".relations").find_elements(By.CSS_SELECTOR, "th")
    on_screen = [heading.text for heading in headings]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    assert "Recall" in on_screen
    assert [heading.text for heading in headings] == on_screen


def test_the_report_sorts_and_fits_a_phone_from_its_file(serve, browser):
    browser.get((serve().folder / "output/current/report.html").as_uri())

    def column(number):
        rows = find(browser, "table").find_elements(By.CSS_SELECTOR, "tbody tr")
        return [row.find_elements(By.TAG_NAME, "td")[number].text for row in rows]

    browser.find_element(By.XPATH, "//*[@role='button'][.='Relation']").click()
    assert column(0) == sorted(column(0))
    browser.find_element(By.XPATH, "//*[@role='button'][.='Recall']").click()
    *recalls, unlearned = column(6)
    assert recalls == sorted(recalls, reverse=True)
    assert not unlearned[0].isdigit()
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
    assert page_width(browser) <= PHONE["width"]
