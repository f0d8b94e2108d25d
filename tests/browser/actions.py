"""What a person does in a page."""

from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait


def find(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def wait_for(browser, selector, text):
    def has_text(_):
        is_ready = browser.execute_script("return document.readyState") == "complete"
        return text in find(browser, selector).text and is_ready

    WebDriverWait(browser, 30, 0.05, [WebDriverException]).until(has_text, f"no {text!r}")


def press(browser, key):
    ActionChains(browser).send_keys(key).perform()


def click_button(browser, text):
    browser.find_element(By.XPATH, f"//button[contains(., '{text}')]").click()
