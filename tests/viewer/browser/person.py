"""A person at the play page, and positions to put before them."""

import ttr_sim as ttr

LAPTOP, TABLET = {"width": 1280, "height": 720}, {"width": 1024, "height": 768}
READY = "body[aria-busy=false]:not([data-phase=waiting])"
MIDDLE_OF_SPACE = """(node) => {
    const [a, b] = node.querySelector(".target").points;
    const { x, y } = new DOMPoint((a.x + b.x) / 2, (a.y + b.y) / 2).matrixTransform(node.getScreenCTM());
    return [x, y];
}"""


class Person:
    """Turns actions into mouse clicks."""

    def __init__(self, page, match, address):
        self.page, self.match, self.board = page, match, match.edition.board
        page.goto(address)
        self.wait()

    def press(self, selector):
        """A click at an element's centre, which reaches it only if nothing lies on top."""
        centre = """(node) => {
            node.scrollIntoView({ block: "nearest" });
            const { x, y, width, height } = node.getBoundingClientRect();
            return [x + width / 2, y + height / 2];
        }"""
        self.page.mouse.click(*self.page.eval_on_selector(selector, centre))

    def press_route(self, index):
        self.page.mouse.click(*self.page.eval_on_selector(f'[data-route="{index}"]', MIDDLE_OF_SPACE))

    def wait(self):
        """Until the page has caught up, and it is the person's move or the end."""
        self.page.wait_for_function(f"document.querySelector('{READY}')", polling=5)

    def reload(self):
        self.page.reload()
        self.wait()

    def click(self, action):
        verb, _, rest = action.partition(" ")
        if verb == "claim":
            self.page.mouse.click(*self.page.eval_on_selector(f'[aria-label="{action}"]', MIDDLE_OF_SPACE))
        elif verb == "station":
            self.press(f'[data-city="{self.board.cities.index(rest)}"] .target')
        elif verb == "keep":
            for place in rest.split():
                self.press(f"label.ticket:nth-of-type({place})")
            self.press("#keep")
        elif verb == "confirm":
            self.press("#trade")
        else:
            self.press(f'[data-action="{action}"]')

    def play(self, *actions):
        version = self.match.version
        for action in actions:
            self.click(action)
        self.page.wait_for_function(
            f"document.querySelector('{READY}') && document.body.dataset.version > {version}", polling=5
        )

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.page.locator(selector).all_inner_texts()]

    @property
    def mine(self):
        return self.match.game.position()["players"][self.match.seat]

    def finish(self, choose):
        while not self.match.game.over:
            game = self.match.game.copy()
            actions = [choose(game.view(game.seat))]
            game.step(actions[0])
            if game.position()["phase"] == "pay":
                actions.append(choose(game.view(game.seat)))
            self.play(*actions)


def sketch(edition, mine, rival=None, **more):
    return ttr.Game.from_position({"edition": edition, "players": [mine, rival or {}], **more})
