"""Chromium and Firefox, driven as a reader would drive them. Neither can look up a host."""

import html
import shutil

from support import missing, program_in_cache

try:
    from selenium import webdriver
    from selenium.webdriver.common.by import By
except ImportError:
    webdriver = None


def chromium(dark):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or missing("Chromium")
    for flag in ("--headless=new", "--no-sandbox", "--disable-gpu",
                 "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                 f"--blink-settings=preferredColorScheme={0 if dark else 1}"):
        options.add_argument(flag)
    driver = shutil.which("chromedriver") or missing("chromedriver")
    return webdriver.Chrome(options=options, service=webdriver.chrome.service.Service(driver))


def firefox(dark):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or missing("Firefox")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("layout.css.prefers-color-scheme.content-override", 0 if dark else 1)
    driver = program_in_cache("geckodriver-0", "geckodriver") or missing("geckodriver")
    return webdriver.Firefox(options=options, service=webdriver.firefox.service.Service(
        str(driver), log_path="/dev/null"))


class Browser:
    def __init__(self, name, dark):
        if not webdriver:
            missing("Selenium")
        self.is_dark = dark
        self.driver = {"chromium": chromium, "firefox": firefox}[name](dark)
        self.driver.set_window_size(1200, 900)

    def open(self, page):
        self.driver.get(page.as_uri())
        return self

    def open_in_frame(self, page, width):
        """As a notebook shows it. A window cannot be made as narrow as a phone."""
        outer = page.with_name("outer.html")
        outer.write_text(f'<!DOCTYPE html><meta charset=utf-8><iframe width={width} height=700 '
                         f'srcdoc="{html.escape(page.read_text())}"></iframe>')
        self.open(outer).driver.switch_to.frame(0)
        return self

    def script(self, text, *arguments):
        return self.driver.execute_script(text, *arguments)

    def all(self, selector, within=None):
        """Those that are not hidden."""
        return self.script("return [...(arguments[1] || document).querySelectorAll(arguments[0])]"
                           ".filter(element => !element.closest('[hidden]'))", selector, within)

    def one(self, selector, text="", within=None):
        """The first whose text starts so."""
        return self.script("return arguments[0].find(element => element.textContent.startsWith("
                           "arguments[1]))", self.all(selector, within), text)

    def texts(self, selector, within=None):
        return self.script("return arguments[0].map(element => element.textContent)",
                           self.all(selector, within))

    def section(self, title):
        return self.one("h2", title).find_element(By.XPATH, "ancestor::section")

    def rows(self, within):
        """Of the tables there, each by its headings."""
        return self.script("""return arguments[0].flatMap(({ rows: [head, ...rows] }) => rows.map(
            row => Object.fromEntries([...row.cells].map(
                (cell, i) => [head.cells[i].textContent, cell.textContent.trimEnd()]))))""",
                           self.all("table", within))

    def bars(self, graph=0):
        """The width of each as it is drawn, in percent."""
        return dict(self.script("""return arguments[0].map(bar => [bar.textContent,
            100 * bar.getBoundingClientRect().width / bar.parentElement.offsetWidth])""",
                                self.all("button", self.all(".flame")[graph])))

    def focus(self):
        return self.driver.switch_to.active_element

    def press(self, *keys):
        """Each is a text, or the name of a key in capitals. Returns the text with the focus."""
        names = webdriver.Keys
        webdriver.ActionChains(self.driver).send_keys(
            *(getattr(names, key) if key.isupper() else key for key in keys)).perform()
        return self.focus().get_attribute("textContent")

    def point(self, element, across, click=False):
        """`across` is from 0 at its left edge to 1 at its right."""
        self.script("arguments[0].scrollIntoView({ block: 'center' })", element)
        moves = webdriver.ActionChains(self.driver, duration=0).move_to_element_with_offset(
            element, round((across - 0.5) * element.size["width"]), 0)
        (moves.click() if click else moves).perform()

    def is_in_sight(self, element):
        """Whether it is what one sees there, and not off the screen or under the menu."""
        return self.script("""const box = arguments[0].getBoundingClientRect();
            return arguments[0].contains(
                document.elementFromPoint(box.left + 2, box.top + box.height / 2))""", element)
