// Starts an episode of a MiniWoB++ task, with no time limit to speak of, and gives its instruction.
async (/** @type {number} */ seed) => {
  /** @type {any} */
  const page = globalThis;
  const tick = () => new Promise((resolve) => setTimeout(resolve, 20));
  // The score board ticks every second, which would pass for the effect of any action. It is no part of a task.
  const style = document.head.appendChild(document.createElement("style"));
  style.textContent = "#reward-display, #click-canvas, #sync-task-cover { display: none !important }";
  while (!page.core.cover_div) await tick();
  page.Math.seedrandom(seed);
  page.core.EPISODE_MAX_TIME = 600000;
  page.core.startEpisodeReal();
  while (!page.WOB_TASK_READY) await tick();
  const said = page.core.getUtterance();
  return said.utterance ?? said;
};
