"""The pages, as a person uses them."""

import json

from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait


def find(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def wait_for(browser, selector, text):
    def has_text(_):
        is_ready = browser.execute_script("return document.readyState") == "complete"
        return text in find(browser, selector).text and is_ready

    WebDriverWait(browser, 30, 0.05, [WebDriverException]).until(has_text, f"no {text!r}")


def press(browser, key):
    ActionChains(browser).send_keys(key).perform()


def verdicts(site):
    lines = (site.folder / "kb/factmill-verdicts.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def test_a_search_leads_to_an_entity_and_its_fact(serve, browser):
    browser.get(serve().address)
    find(browser, "[name=q]").send_keys("graca", Keys.ENTER)
    wait_for(browser, "#found", "Graça Machel")
    find(browser, "#found a").click()
    wait_for(browser, ".neighbours", "Nelson Mandela")
    find(browser, "a.chance").click()
    wait_for(browser, "main", "Explanation")
    marks = browser.find_elements(By.CSS_SELECTOR, "blockquote mark")
    assert {mark.text for mark in marks} == {"Nelson Mandela", "Graça Machel"}


def test_a_review_by_keyboard_reaches_the_report_and_the_next_run(serve, browser):
    site = serve()
    browser.get(f"{site.address}/review")
    press(browser, "r")
    wait_for(browser, "#totals", "1 right, 0 wrong")
    second = find(browser, "#asked").text
    press(browser, "u")
    wait_for(browser, "#totals", "1 unsure")
    press(browser, "z")
    wait_for(browser, "#totals", "0 unsure")
    assert find(browser, "#asked").text == second
    press(browser, "w")
    wait_for(browser, "#totals", "1 right, 1 wrong")
    assert [line["verdict"] for line in verdicts(site)] == ["right", "unsure", "undone", "wrong"]
    browser.get(f"{site.address}/report")
    wait_for(browser, "main", "Measured by review: 50%")

    wrong = "\t".join(verdicts(site)[-1][key] for key in ("relation", "subject", "object"))
    assert wrong in site.factmill("export")
    site.factmill("run")
    assert wrong not in site.factmill("export")


def test_a_verdict_without_the_token_is_not_confirmed(serve, browser):
    site = serve("--allow-host", "facts.example")
    browser.get(f"{site.address}/review?mode=threshold")
    press(browser, "r")
    wait_for(browser, "#outcome", "Not saved")
    find(browser, "#token").send_keys(site.token, Keys.ENTER)
    press(browser, "r")
    wait_for(browser, "#outcome", "Saved as right")
    assert [line["mode"] for line in verdicts(site)] == ["threshold"]


def test_the_editor_runs_examples_and_shows_text_as_text(serve, browser):
    browser.get(f"{serve().address}/query")
    Select(find(browser, "#examples")).select_by_visible_text("The new facts of one relation")
    wait_for(browser, "#answer", "entity:Beijing")
    for query, shown in (("SELECT ('<b>x</b>' AS ?v) {}", "<b>x</b>"), ("SELECT {", "error at")):
        find(browser, "textarea").clear()
        find(browser, "textarea").send_keys(query, Keys.CONTROL, Keys.ENTER)
        wait_for(browser, "#answer", shown)


def test_the_report_sorts_and_fits_a_phone_from_its_file(serve, browser):
    browser.get((serve().folder / "output/current/report.html").as_uri())

    def column(number):
        rows = find(browser, "table").find_elements(By.CSS_SELECTOR, "tbody tr")
        return [row.find_elements(By.TAG_NAME, "td")[number].text for row in rows]

    browser.find_element(By.XPATH, "//button[.='Relation']").click()
    assert column(0) == sorted(column(0))
    browser.find_element(By.XPATH, "//button[.='Recall']").click()
    *recalls, unlearned = column(6)
    assert recalls == sorted(recalls, reverse=True)
    assert not unlearned[0].isdigit()
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= phone["width"]
