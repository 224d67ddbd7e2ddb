"""MiniWoB++ (PyPI's `miniwob`): pages that set a task and score it themselves."""

import importlib.util
from pathlib import Path

import attrs

from orvima.agent.trials.runner import Contender, Result, SessionSource, open_start_page
from orvima.errors import OrvimaError, Reply
from orvima.session.dispatcher import Dispatcher
from orvima.tools.call import Call

REWARD = "WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : 'none'"


def installed_pages() -> Path:
    # Found and not imported, since importing it needs Selenium and Gymnasium.
    spec = importlib.util.find_spec("miniwob")
    if not spec or not spec.origin:
        raise OrvimaError("unavailable", "MiniWoB++ is not installed. Run `pip install --no-deps miniwob`.")
    return Path(spec.origin).with_name("html")


def task_names(pages: Path) -> list[str]:
    return sorted(path.stem for path in (pages / "miniwob").glob("*.html"))


def episode_start(seed: int) -> str:
    """An expression that starts an episode, and gives its instruction."""
    return f"await ({Path(__file__).with_name('episode.js').read_text(encoding='utf-8').strip().rstrip(';')})({seed})"


async def _evaluate(dispatcher: Dispatcher, expression: str) -> object:
    reply = await dispatcher.call("browse_eval", {"expression": expression, "reason": "MiniWoB++ harness"})
    return reply["result"] if reply["ok"] else None


async def _no_script(call: Call, args: object) -> Reply:
    """Refuse `browse_eval`, with which a brain could award itself the reward."""
    raise OrvimaError("blocked", "Scripts are not allowed in this task.")


@attrs.frozen
class MiniwobTrial:
    name: str
    seed: int
    origin: str

    @property
    def blank(self) -> Result:
        return Result(task=self.name, kind="miniwob", seed=self.seed, goal="", failure=None)

    async def run(self, sessions: SessionSource, contender: Contender) -> Result:
        async with sessions.session() as dispatcher:
            await open_start_page(dispatcher, f"{self.origin}/miniwob/{self.name}.html")
            if not (goal := str(await _evaluate(dispatcher, episode_start(self.seed)) or "")):
                return attrs.evolve(self.blank, failure="The episode did not start.")
            barred = attrs.evolve(dispatcher.tool("browse_eval"), description="Not allowed here.", handler=_no_script)
            tools = dispatcher.tools | {barred.name: barred}
            outcome = await contender.sent(attrs.evolve(dispatcher, tools=tools), goal, self.origin)
            reward = await _evaluate(dispatcher, REWARD)
        failure = None if reward == 1 else f"The page's reward is {reward}. It ended with: {outcome.answer}"
        return attrs.evolve(self.blank, goal=goal, outcome=outcome, failure=failure)
