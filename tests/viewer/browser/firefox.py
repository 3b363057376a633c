"""Drives the installed Firefox, which Playwright cannot, with as much of a Playwright page as `Person` uses."""

from marionette_driver import Wait
from marionette_driver.marionette import Marionette

PREFERENCES = {
    "network.dns.disabled": True,  # so it reaches nothing but this machine
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "ui.prefersReducedMotion": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
}
PATIENCE = 120  # seconds


class FirefoxPage:
    def __init__(self, path, folder):
        options = {"headless": True, "prefs": PREFERENCES, "gecko_log": str(folder), "workspace": str(folder)}
        self.driver = Marionette(app="fxdesktop", bin=path, port=0, **options)
        self.driver.start_session()
        self.mouse = self

    def close(self):
        self.driver.cleanup()

    def set_viewport_size(self, size):
        frame = self.evaluate("() => [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.driver.set_window_rect(width=size["width"] + frame[0], height=size["height"] + frame[1])

    def goto(self, address):
        self.driver.navigate(address)
        self.evaluate("""() => {
            window.errors = [];
            addEventListener("error", (event) => errors.push(event.message));
            addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
        }""")

    def evaluate(self, function, *arguments):
        return self.driver.execute_script(f"return ({function})(...arguments)", arguments, sandbox=None)

    def eval_on_selector(self, selector, function):
        return self.evaluate(f"(selector) => ({function})(document.querySelector(selector))", selector)

    def eval_on_selector_all(self, selector, function):
        return self.evaluate(
            f"(selector) => ({function})([...document.querySelectorAll(selector)])", selector
        )

    def wait_for_function(self, expression, polling=5):
        Wait(self.driver, PATIENCE, polling / 1000).until(lambda _: self.evaluate(f"() => !!({expression})"))

    def _pointer_at(self, x, y):
        pointer = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        return pointer.pointer_move(round(x), round(y))

    def move(self, x, y):
        self._pointer_at(x, y).perform()

    def click(self, x, y):
        self._pointer_at(x, y).click().perform()

    def roll(self, x, y, distance):
        self.driver.actions.sequence("wheel", "wheel").scroll(round(x), round(y), 0, distance).perform()

    def type(self, keys):
        self.driver.actions.sequence("key", "keyboard").send_keys(keys).perform()
